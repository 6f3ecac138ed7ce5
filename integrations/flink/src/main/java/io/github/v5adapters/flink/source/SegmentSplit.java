package io.github.v5adapters.flink.source;

import io.github.v5adapters.client.Segment;
import io.github.v5adapters.flink.internal.Position;
import io.github.v5adapters.flink.internal.StateFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.api.connector.source.SourceSplit;
import org.jspecify.annotations.Nullable;

/**
 * A segment, and how far it has been read.
 *
 * @param topic a {@code topic://} name, which a classic topic has once it is migrated
 * @param name the name under which a reader reads this segment alone
 * @param position all before it has been emitted, or was to be skipped
 * @param oldestNeeded the entry at which to read on: that of the position, or an earlier chunk of a later message
 * @param stop where to stop, or null to read until the segment is sealed and has no more
 */
record SegmentSplit(
        String topic,
        long segment,
        String name,
        Position position,
        Position oldestNeeded,
        @Nullable Position stop,
        boolean isFinished)
        implements SourceSplit, Serializable {

    /** In the place of the oldest needed entry, version 1 has how far the segment had been fetched. */
    static final StateFormat<SegmentSplit> FORMAT = new StateFormat<>(2) {
        @Override
        public void write(SegmentSplit split, DataOutput out) throws IOException {
            out.writeUTF(split.topic);
            out.writeLong(split.segment);
            out.writeUTF(split.name);
            split.position.write(out);
            split.oldestNeeded.write(out);
            out.writeBoolean(split.stop != null);
            if (split.stop != null) {
                split.stop.write(out);
            }
            out.writeBoolean(split.isFinished);
        }

        @Override
        public SegmentSplit read(int version, DataInput in) throws IOException {
            SegmentSplit split = new SegmentSplit(
                    in.readUTF(),
                    in.readLong(),
                    in.readUTF(),
                    Position.read(in),
                    Position.read(in),
                    in.readBoolean() ? Position.read(in) : null,
                    in.readBoolean());
            return version == 1 ? split.at(split.position, split.position) : split;
        }
    };

    static SegmentSplit of(String topic, Segment segment, Position start, @Nullable Position stop) {
        return new SegmentSplit(topic, segment.id(), segment.topic(), start, start, stop, false);
    }

    static String idOf(String topic, long segment) {
        return topic + "#" + segment;
    }

    @Override
    public String splitId() {
        return idOf(topic, segment);
    }

    /** Tells whether the state knows of no message of the segment. */
    boolean isAtStart() {
        return position.equals(Position.START);
    }

    SegmentSplit at(Position position, Position oldestNeeded) {
        return new SegmentSplit(topic, segment, name, position, oldestNeeded, stop, isFinished);
    }

    SegmentSplit stoppingAt(Position stop) {
        return new SegmentSplit(topic, segment, name, position, oldestNeeded, stop, isFinished);
    }

    SegmentSplit finished(boolean isFinished) {
        return new SegmentSplit(topic, segment, name, position, oldestNeeded, stop, isFinished);
    }

    @Override
    public String toString() {
        return "segment " + segment + " of '" + topic + "' from " + position;
    }
}
