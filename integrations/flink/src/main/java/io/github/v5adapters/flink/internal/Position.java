package io.github.v5adapters.flink.internal;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.Objects;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.impl.BatchMessageIdImpl;
import org.apache.pulsar.client.impl.MessageIdImpl;

/**
 * A place in one segment: just after a message, or after a whole entry.
 *
 * @param index the message's index in its batch, or {@link #WHOLE} if no message of the entry is left
 * @param batchSize the size of that batch, or 0
 */
public record Position(long ledger, long entry, int index, int batchSize)
        implements Comparable<Position>, Serializable {
    public static final int WHOLE = Integer.MAX_VALUE;

    /** Before every message. */
    public static final Position START = afterEntry(-1, -1);

    public static Position after(MessageId message) {
        MessageIdAdv id = (MessageIdAdv) message;
        return id.getBatchIndex() < 0 || id.getBatchIndex() == id.getBatchSize() - 1
                ? afterEntry(id.getLedgerId(), id.getEntryId())
                : new Position(id.getLedgerId(), id.getEntryId(), id.getBatchIndex(), id.getBatchSize());
    }

    public static Position before(MessageId message) {
        MessageIdAdv id = (MessageIdAdv) message;
        if (id.getBatchIndex() > 0) {
            return new Position(id.getLedgerId(), id.getEntryId(), id.getBatchIndex() - 1, id.getBatchSize());
        }
        MessageIdAdv first = Objects.requireNonNullElse(id.getFirstChunkMessageId(), id);
        return afterEntry(first.getLedgerId(), first.getEntryId() - 1);
    }

    /** Takes a segment's last id, whose entry is negative if the segment is empty. */
    public static Position endOf(MessageId last) {
        return ((MessageIdAdv) last).getEntryId() < 0 ? START : at(last);
    }

    public static Position at(MessageId entry) {
        MessageIdAdv id = (MessageIdAdv) entry;
        return afterEntry(id.getLedgerId(), id.getEntryId());
    }

    public static Position afterEntry(long ledger, long entry) {
        return new Position(ledger, entry, WHOLE, 0);
    }

    public static Position read(DataInput in) throws IOException {
        return new Position(in.readLong(), in.readLong(), in.readInt(), in.readInt());
    }

    public void write(DataOutput out) throws IOException {
        out.writeLong(ledger);
        out.writeLong(entry);
        out.writeInt(index);
        out.writeInt(batchSize);
    }

    public boolean isBefore(Position other) {
        return compareTo(other) < 0;
    }

    /** Returns the id whose cumulative ack covers all before this place. */
    public MessageId toMessageId(long segment) {
        int partition = Math.toIntExact(segment);
        return index == WHOLE
                ? new MessageIdImpl(ledger, entry, partition)
                : new BatchMessageIdImpl(ledger, entry, partition, index, batchSize, null);
    }

    /** Returns the id of this place's entry. The place before a ledger's first entry counts as that entry's. */
    public MessageId toEntryId(long segment) {
        return equals(START)
                ? MessageId.earliest
                : afterEntry(ledger, Math.max(0, entry)).toMessageId(segment);
    }

    /** Starts a reader at the beginning of this place's entry, so that the caller sees whether that is still stored. */
    public <V> ReaderBuilder<V> startAtEntry(ReaderBuilder<V> reader, long segment) {
        return reader.startMessageIdInclusive().startMessageId(toEntryId(segment));
    }

    @Override
    public int compareTo(Position other) {
        if (ledger != other.ledger) {
            return Long.compare(ledger, other.ledger);
        }
        return entry != other.entry ? Long.compare(entry, other.entry) : Integer.compare(index, other.index);
    }

    @Override
    public String toString() {
        return equals(START) ? "its start" : ledger + ":" + entry + (index == WHOLE ? "" : ":" + index);
    }
}
