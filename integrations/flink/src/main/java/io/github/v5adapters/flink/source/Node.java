package io.github.v5adapters.flink.source;

import io.github.v5adapters.flink.internal.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One segment, as the enumerator knows it. */
final class Node {
    static final int NOBODY = -1;

    enum Stage {
        /** A restored reader has the split, and has not yet registered. */
        UNREPORTED,
        /** It waits for its parents, or for its reader. A failure puts a segment back here from any later stage. */
        WAITING,
        READING,
        /** It is read until the next checkpoint, and goes to its heir when that has completed. */
        MOVING,
        FINISHED
    }

    final List<Long> parents;
    SegmentSplit split;
    Stage stage = Stage.WAITING;
    boolean hasKnownChildren;
    int reader = NOBODY;
    int heir = NOBODY;
    long finishOrder;

    /** Its position in the last completed checkpoint, if that has one. */
    @Nullable
    Position checkpointed;

    Node(SegmentSplit split, List<Long> parents, boolean hasKnownChildren) {
        this.split = split;
        this.parents = parents;
        this.hasKnownChildren = hasKnownChildren;
    }

    String id() {
        return split.splitId();
    }

    String topic() {
        return split.topic();
    }

    boolean isRead() {
        return stage == Stage.READING || stage == Stage.MOVING;
    }

    boolean isFinished() {
        return stage == Stage.FINISHED;
    }

    /** Tells whether no failure can make its records come again. */
    boolean isSettled() {
        return isFinished() && checkpointed != null && !checkpointed.isBefore(split.position());
    }

    boolean lacksChildren() {
        return isFinished() && !hasKnownChildren;
    }
}
