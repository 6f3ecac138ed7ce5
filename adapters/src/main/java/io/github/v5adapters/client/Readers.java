package io.github.v5adapters.client;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.internal.consume.api.ScalableReader;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Reader;

/**
 * What a framework that keeps positions itself asks of its readers. Any thread may call it.
 *
 * <p>Each method throws {@link IllegalArgumentException} unless a {@link V5ClientAdapter} made the reader on segments.
 */
public final class Readers {
    private Readers() {}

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

    private static ScalableReader<?> own(Reader<?> reader) {
        if (requireNonNull(reader, "reader") instanceof ScalableReader<?> own) {
            return own;
        }
        throw new IllegalArgumentException("The reader of '" + reader.getTopic()
                + "' does not read segments: make it with V5ClientAdapter, for a topic:// name or a segment's.");
    }
}
