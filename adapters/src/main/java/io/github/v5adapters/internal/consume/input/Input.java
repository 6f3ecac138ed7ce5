package io.github.v5adapters.internal.consume.input;

import io.github.v5adapters.internal.classic.TopicNames;
import io.github.v5adapters.internal.layout.Layout;
import io.github.v5adapters.internal.layout.SegmentInfo;
import java.util.List;
import java.util.Set;
import org.apache.pulsar.common.naming.TopicName;
import org.jspecify.annotations.Nullable;

/**
 * One topic that a consumer reads.
 *
 * @param name the full name that the application sees
 * @param only the segments to read, if the application named some, or else null
 * @param isRetry whether it is the consumer's retry topic, which is read as a queue
 * @param isLate whether it was made after the subscribe, so that all of its messages are new
 */
public record Input(String name, Kind kind, @Nullable Set<Long> only, boolean isRetry, boolean isLate) {
    public enum Kind {
        /** A topic with a layout, which under {@code ClientApi.V5} may be classic until it is migrated. */
        SCALABLE,
        /** A classic topic or partition, read as one segment that is never sealed. */
        CLASSIC
    }

    public boolean isClassic() {
        return kind == Kind.CLASSIC;
    }

    /** Returns the topic that a segment's messages name. A classic topic without partitions is read alone as partition 0. */
    public String nameOf(SegmentInfo segment) {
        return only != null && segment.isLegacy() && TopicNames.isPersistent(name) ? segment.storageTopic() : name;
    }

    public Input late() {
        return new Input(name, kind, only, isRetry, true);
    }

    /** Returns the part of a layout that is read. */
    public Layout select(Layout layout) {
        return only == null
                ? layout
                : new Layout(
                        layout.epoch(),
                        layout.segments().stream()
                                .filter(segment -> only.contains(segment.id()))
                                .toList(),
                        layout.controller());
    }

    /** Returns the layout of a classic topic, whose one segment has the index of the partition as its id. */
    public Layout classicLayout() {
        var whole =
                new SegmentInfo(TopicName.getPartitionIndex(name), name, name, 0, 0, List.of(), List.of(), false, 0);
        return new Layout(0, List.of(whole), null);
    }
}
