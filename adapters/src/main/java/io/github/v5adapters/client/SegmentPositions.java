package io.github.v5adapters.client;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.internal.consume.api.ScalableConsumer;
import io.github.v5adapters.internal.consume.api.ScalableReader;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Reader;

/**
 * What a framework that keeps positions itself asks of its readers and consumers. Any thread may call it.
 *
 * <p>Each method throws {@link IllegalArgumentException} unless a {@link V5ClientAdapter} made its argument on segments.
 */
public final class SegmentPositions {
    private SegmentPositions() {}

    /**
     * Tells whether a reader has handed out all that is stored. Where {@code hasMessageAvailable} is false because an open
     * transaction hides what follows it, this is false too.
     */
    public static CompletableFuture<Boolean> isCaughtUp(Reader<?> reader) {
        return own(reader).isCaughtUp();
    }

    /**
     * Returns for each segment an entry from which a new reader would get every message that this one has not handed out.
     * It is that of the last message, or an earlier one if the first chunks of a later message lie before it. The
     * partition index of an id is its segment. A segment that is to be read from its beginning has none.
     */
    public static List<MessageId> oldestNeeded(Reader<?> reader) {
        return own(reader).oldestNeeded();
    }

    /**
     * Asks the broker for the last entry up to which a consumer's subscription has acknowledged all, in each segment. The
     * partition index of an id is its segment. Its entry id is -1 if that place is before a ledger's first entry.
     */
    public static CompletableFuture<List<MessageId>> acknowledged(Consumer<?> consumer) {
        if (requireNonNull(consumer, "consumer") instanceof ScalableConsumer<?> own) {
            return own.acknowledged();
        }
        throw notOnSegments(consumer.getTopic());
    }

    private static ScalableReader<?> own(Reader<?> reader) {
        if (requireNonNull(reader, "reader") instanceof ScalableReader<?> own) {
            return own;
        }
        throw notOnSegments(reader.getTopic());
    }

    private static IllegalArgumentException notOnSegments(String topic) {
        return new IllegalArgumentException("'" + topic
                + "' is not read segment by segment here: use a V5ClientAdapter, and a topic:// name or a segment's.");
    }
}
