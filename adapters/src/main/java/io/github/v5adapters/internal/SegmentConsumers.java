package io.github.v5adapters.internal;

import io.github.v5adapters.internal.PulsarInternals.PrivateField;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Consumer;

/** The classic consumers, one for each segment, behind a V5 consumer of one topic. Only they know its state. */
public final class SegmentConsumers {
    static final PrivateField<Map<Long, CompletableFuture<Consumer<?>>>> OF_STREAM =
            PulsarInternals.v5Field("ScalableStreamConsumer", "segmentConsumers", Map.class);
    private static final PrivateField<Map<Long, CompletableFuture<Consumer<?>>>> OF_QUEUE =
            PulsarInternals.v5Field("ScalableQueueConsumer", "segmentConsumers", Map.class);

    private SegmentConsumers() {}

    /** Fails at set-up if this Pulsar version's consumers keep their state differently. */
    public static void requireSupport() {
        OF_STREAM.require();
        OF_QUEUE.require();
    }

    /** Returns those that have subscribed. */
    public static List<Consumer<?>> attached(Object v5Consumer) {
        return all(v5Consumer).stream()
                .filter(SegmentConsumers::succeeded)
                .<Consumer<?>>map(CompletableFuture::join)
                .toList();
    }

    public static boolean allConnected(Object v5Consumer) {
        return all(v5Consumer).stream()
                .allMatch(consumer -> succeeded(consumer) && consumer.join().isConnected());
    }

    static boolean succeeded(CompletableFuture<?> future) {
        return future.isDone() && !future.isCompletedExceptionally();
    }

    private static Collection<CompletableFuture<Consumer<?>>> all(Object v5Consumer) {
        return (OF_STREAM.isOn(v5Consumer) ? OF_STREAM : OF_QUEUE)
                .get(v5Consumer)
                .values();
    }
}
