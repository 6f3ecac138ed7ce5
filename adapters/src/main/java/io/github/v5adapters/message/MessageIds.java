package io.github.v5adapters.message;

import static io.github.v5adapters.internal.SegmentPosition.NO_SEGMENT;
import static java.util.Objects.requireNonNull;

import io.github.v5adapters.internal.ClassicIds;
import io.github.v5adapters.internal.Internal;
import io.github.v5adapters.internal.SegmentPosition;
import java.io.IOException;
import java.util.Optional;
import org.apache.pulsar.client.api.MessageId;
import org.jspecify.annotations.Nullable;

/**
 * Restores stored message ids, and converts between v4's and V5's.
 *
 * <p>{@link MessageId#fromByteArray} cannot read the bytes of an id that this library gave you, as they are in V5's
 * format: use {@link #fromByteArray}.
 *
 * <p>This library's ids are immutable and {@link java.io.Serializable}. They order by segment, then by position, and
 * lie between {@link MessageId#earliest} and {@link MessageId#latest}. As in v4, the topic plays no part in equality or
 * order. Any thread may call this class.
 */
public final class MessageIds {
    /** The segment of V5's earliest and latest ids. */
    private MessageIds() {}

    /**
     * Reads what {@code toByteArray} of a v4 id, a V5 id or one of this library's ids wrote. Neither format has a
     * checksum, so damage that leaves a well-formed id goes unnoticed.
     *
     * @throws IOException if the bytes are not a well-formed id
     */
    public static MessageId fromByteArray(byte[] bytes) throws IOException {
        return MessageIdParser.parse(requireNonNull(bytes, "bytes"));
    }

    /**
     * Returns the v4 form of a V5 id. It leaves out the positions of other segments that a delivered id carries, since
     * those can cover messages that were not yet received.
     */
    public static MessageId toV4(org.apache.pulsar.client.api.v5.MessageId id) {
        return of(SegmentPosition.of(requireNonNull(id, "id")));
    }

    /**
     * Returns the V5 form of one of this library's ids, of {@link MessageId#earliest} or of {@link MessageId#latest}.
     * An id from the v4 client names no segment, and has none. A cumulative ack of the result covers its own segment
     * only.
     */
    public static Optional<org.apache.pulsar.client.api.v5.MessageId> toV5(MessageId id) {
        SegmentPosition position = positionOf(requireNonNull(id, "id"));
        if (position != null) {
            return Optional.of(position.toV5());
        }
        // V5's own constants would look its implementation up through the caller's context class loader.
        boolean isEnd = MessageId.earliest.equals(id) || MessageId.latest.equals(id);
        return isEnd ? Optional.of(new SegmentPosition(null, NO_SEGMENT, id).toV5()) : Optional.empty();
    }

    /**
     * Returns the id of the message at a position.
     *
     * @hidden
     */
    @Internal
    public static MessageId of(SegmentPosition position) {
        return position.segment() == NO_SEGMENT ? position.position() : new SegmentMessageId.Located(position);
    }

    /**
     * As {@link #toV4}, with the least allocation, for the id that a V5 send returned.
     *
     * @hidden
     */
    @Internal
    public static MessageId ofSent(org.apache.pulsar.client.api.v5.MessageId id) {
        return new SegmentMessageId.Sent(id);
    }

    /**
     * Returns the position of one of this library's ids, and null for any other id.
     *
     * @hidden
     */
    @Internal
    public static @Nullable SegmentPosition positionOf(MessageId id) {
        return ClassicIds.withoutTopic(id) instanceof SegmentMessageId own ? own.position() : null;
    }
}
