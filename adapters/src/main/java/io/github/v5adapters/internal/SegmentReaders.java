package io.github.v5adapters.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.v5adapters.internal.PulsarInternals.PrivateField;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.v5.CheckpointConsumer;
import org.jspecify.annotations.Nullable;

/** The classic readers, one for each segment, behind a V5 checkpoint consumer. Only they know where segments end. */
public final class SegmentReaders {
    private static final String OWNER = "ScalableCheckpointConsumer";
    private static final PrivateField<Map<Long, CompletableFuture<@Nullable Reader<?>>>> READERS =
            PulsarInternals.v5Field(OWNER, "segmentReaders", Map.class);
    private static final PrivateField<Map<Long, MessageId>> RECEIVED =
            PulsarInternals.v5Field(OWNER, "lastReceivedPositions", Map.class);

    private final CheckpointConsumer<?> consumer;

    /** Fails at set-up if this Pulsar version's checkpoint consumers keep their state differently. */
    public SegmentReaders(CheckpointConsumer<?> consumer) {
        READERS.require();
        RECEIVED.require();
        this.consumer = consumer;
    }

    /** V5 closes the reader of a segment that it has read to the end, so one connected reader is enough. */
    public boolean anyConnected() {
        return READERS.get(consumer).values().stream()
                .filter(SegmentConsumers::succeeded)
                .anyMatch(future -> {
                    Reader<?> reader = future.join();
                    return reader != null && reader.isConnected();
                });
    }

    /**
     * Asks the brokers whether any segment ends after the last message received from it. A segment that V5 has read to
     * the end counts as not, though its last messages may still be in V5's receive buffer.
     */
    public CompletableFuture<Boolean> anyBehind() {
        CompletableFuture<Boolean> any = completedFuture(false);
        for (var entry : READERS.get(consumer).entrySet()) {
            any = any.thenCombine(
                    entry.getValue().thenCompose(reader -> isBehind(entry.getKey(), reader)), Boolean::logicalOr);
        }
        return any;
    }

    private CompletableFuture<Boolean> isBehind(long segment, @Nullable Reader<?> reader) {
        if (reader == null) {
            return completedFuture(false); // retention has deleted the segment
        }
        return reader.getLastMessageIdsAsync()
                .thenApply(ids -> {
                    MessageIdAdv last = (MessageIdAdv) ids.get(0);
                    MessageId received = RECEIVED.get(consumer).getOrDefault(segment, MessageId.earliest);
                    return last.getEntryId() >= 0 && last.compareTo(received) > 0;
                })
                .exceptionallyCompose(failure ->
                        PulsarExceptions.unwrap(failure) instanceof PulsarClientException.AlreadyClosedException
                                ? completedFuture(false)
                                : CompletableFuture.failedFuture(failure));
    }
}
