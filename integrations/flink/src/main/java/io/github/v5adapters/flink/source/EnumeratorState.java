package io.github.v5adapters.flink.source;

import io.github.v5adapters.flink.internal.StateFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The segments that the enumerator knows, parents before their children. */
record EnumeratorState(boolean isBounded, List<Known> segments) {
    /**
     * One segment.
     *
     * @param isWithReader whether a reader's state has the split, and so its true position
     * @param hasKnownChildren whether all of its children that are to be read are in this state
     */
    record Known(SegmentSplit split, List<Long> parents, boolean isWithReader, boolean hasKnownChildren) {}

    /** Its version is that of its splits. */
    static final StateFormat<EnumeratorState> FORMAT = new StateFormat<>(2) {
        @Override
        public void write(EnumeratorState state, DataOutput out) throws IOException {
            out.writeBoolean(state.isBounded);
            out.writeInt(state.segments.size());
            for (Known known : state.segments) {
                SegmentSplit.FORMAT.write(known.split, out);
                out.writeInt(known.parents.size());
                for (long parent : known.parents) {
                    out.writeLong(parent);
                }
                out.writeBoolean(known.isWithReader);
                out.writeBoolean(known.hasKnownChildren);
            }
        }

        @Override
        public EnumeratorState read(int version, DataInput in) throws IOException {
            boolean isBounded = in.readBoolean();
            List<Known> segments = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                SegmentSplit split = SegmentSplit.FORMAT.read(version, in);
                List<Long> parents = new ArrayList<>();
                for (int more = in.readInt(); more > 0; more--) {
                    parents.add(in.readLong());
                }
                segments.add(new Known(split, parents, in.readBoolean(), in.readBoolean()));
            }
            return new EnumeratorState(isBounded, segments);
        }
    };
}
