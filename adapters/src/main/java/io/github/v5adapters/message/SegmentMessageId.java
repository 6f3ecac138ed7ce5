package io.github.v5adapters.message;

import io.github.v5adapters.internal.ClassicIds;
import io.github.v5adapters.internal.SegmentPosition;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectStreamException;
import java.io.Serial;
import java.io.Serializable;
import java.util.Comparator;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.jspecify.annotations.Nullable;

/**
 * A position in a segment, as a v4 id.
 *
 * <p>It is a {@link MessageIdAdv} because v4's ids, {@code earliest} among them, compare with nothing else. They then
 * also equal it by ledger, entry and batch index, so it does the same in return, with their hash code. It reports no
 * partition: on a migrated topic only the received id has one, and the sent id must equal it.
 */
abstract sealed class SegmentMessageId implements MessageIdAdv {
    @Serial
    private static final long serialVersionUID = 1;

    private static final Comparator<MessageIdAdv> WITHIN_SEGMENT = Comparator.comparingLong(MessageIdAdv::getLedgerId)
            .thenComparingLong(MessageIdAdv::getEntryId)
            .thenComparingInt(MessageIdAdv::getPartitionIndex)
            .thenComparingInt(MessageIdAdv::getBatchIndex);

    abstract SegmentPosition position();

    private MessageIdAdv classic() {
        return (MessageIdAdv) position().position();
    }

    @Override
    public long getLedgerId() {
        return classic().getLedgerId();
    }

    @Override
    public long getEntryId() {
        return classic().getEntryId();
    }

    @Override
    public int getBatchIndex() {
        return classic().getBatchIndex();
    }

    @Override
    public int getBatchSize() {
        return classic().getBatchSize();
    }

    @Override
    public @Nullable MessageIdAdv getFirstChunkMessageId() {
        return classic().getFirstChunkMessageId();
    }

    @Override
    public byte[] toByteArray() {
        return position().toV5().toByteArray();
    }

    @Override
    public int compareTo(MessageId other) {
        if (!(other instanceof MessageIdAdv that)) {
            throw new UnsupportedOperationException("Cannot compare " + this + " with " + other);
        }
        // A segment's id is above its parents', so this order follows each key through splits and merges.
        SegmentPosition theirs = MessageIds.positionOf(that);
        int bySegment = theirs == null ? 0 : Long.compare(position().segment(), theirs.segment());
        return bySegment != 0 ? bySegment : WITHIN_SEGMENT.compare(this, that);
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof MessageIdAdv that && compareTo(that) == 0;
    }

    @Override
    public final int hashCode() {
        return ClassicIds.hash(this);
    }

    @Override
    public String toString() {
        int batchIndex = getBatchIndex();
        return position().segment() + "/" + getLedgerId() + ":" + getEntryId()
                + (batchIndex < 0 ? "" : ":" + batchIndex);
    }

    @Serial
    Object writeReplace() {
        return new Stored(toByteArray());
    }

    @Serial
    private void readObject(ObjectInputStream in) throws InvalidObjectException {
        throw new InvalidObjectException("A message id is stored as " + Stored.class.getName());
    }

    /** The id of a received or restored message. */
    static final class Located extends SegmentMessageId {
        @Serial
        private static final long serialVersionUID = 1;

        private final transient SegmentPosition position;

        Located(SegmentPosition position) {
            this.position = position;
        }

        @Override
        SegmentPosition position() {
            return position;
        }
    }

    /** The id of a sent message. Few are ever read, so it is taken apart only on demand. */
    static final class Sent extends SegmentMessageId {
        @Serial
        private static final long serialVersionUID = 1;

        private final transient org.apache.pulsar.client.api.v5.MessageId id;

        Sent(org.apache.pulsar.client.api.v5.MessageId id) {
            this.id = id;
        }

        @Override
        SegmentPosition position() {
            return SegmentPosition.of(id);
        }
    }

    /** The serial form. Users store it, so its name and its field are fixed. */
    private static final class Stored implements Serializable {
        @Serial
        private static final long serialVersionUID = 1;

        private final byte[] bytes;

        Stored(byte[] bytes) {
            this.bytes = bytes;
        }

        @Serial
        private Object readResolve() throws ObjectStreamException {
            try {
                return MessageIdParser.parse(bytes);
            } catch (IOException e) {
                InvalidObjectException invalid = new InvalidObjectException(e.getMessage());
                invalid.initCause(e);
                throw invalid;
            }
        }
    }
}
