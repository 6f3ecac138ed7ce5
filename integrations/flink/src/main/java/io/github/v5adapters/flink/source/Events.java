package io.github.v5adapters.flink.source;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;

/** What the readers and the enumerator tell each other. Splits go by their ids. */
final class Events {
    private Events() {}

    /** A reader has registered. Flink shows the job's settings to readers alone. */
    record Started(boolean takesAlignedCheckpoints) implements SourceEvent {}

    /** A reader has emitted all of a split, which came to this watermark. It keeps the split until that is released. */
    record Finished(SegmentSplit split, long watermark) implements SourceEvent {}

    /**
     * A reader has put these splits into a checkpoint, which may yet fail.
     *
     * @param yielded those that it has stopped reading, and keeps until they are released
     */
    record Snapshot(long checkpointId, List<SegmentSplit> splits, Set<String> yielded) implements SourceEvent {}

    /** The splits of a reader whose event time has changed. */
    record Report(Map<String, EventTime> times) implements SourceEvent {}

    /**
     * The event time of one split.
     *
     * @param isIdle whether the job's idleness timeout has passed
     * @param isQuiet whether no message has come for a moment
     */
    record EventTime(long watermark, boolean isIdle, boolean isQuiet) implements Serializable {}

    /** The reader is to stop reading a split at the next checkpoint. */
    record Yield(String split) implements SourceEvent {}

    /** The enumerator answers for a split from now on. */
    record Released(String split) implements SourceEvent {}

    /** The watermark of the whole source, which no reader may pass. */
    record Limit(long watermark, boolean isIdle) implements SourceEvent {}

    /** A split had this watermark on the reader that yielded it. */
    record Inherit(String split, long watermark) implements SourceEvent {}

    /** A quiet split may take this watermark, if nothing of it is unread. */
    record Follow(String split, long watermark) implements SourceEvent {}

    /** So many entries wait for the reader at the broker. */
    record Backlog(long entries) implements SourceEvent {}
}
