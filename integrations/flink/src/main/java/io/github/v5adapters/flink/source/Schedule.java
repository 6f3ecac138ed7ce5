package io.github.v5adapters.flink.source;

import static io.github.v5adapters.flink.source.Node.NOBODY;

import io.github.v5adapters.client.Segment;
import io.github.v5adapters.flink.internal.Position;
import io.github.v5adapters.flink.source.Node.Stage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/**
 * Decides which reader reads which segment, and when. It talks to neither Pulsar nor Flink. One thread calls it.
 *
 * <p>Records of two readers can overtake each other on their way downstream. So a key passes to another reader only when an
 * aligned checkpoint has completed, which shows that all earlier records have been processed.
 *
 * <p>A child therefore starts on the reader that finished the last of its parents, and moves at the next checkpoint if
 * another has fewer segments. The child of a merge waits until a checkpoint holds the end of a parent that was elsewhere. To
 * keep that rare, segments that are known to merge stay on one reader.
 *
 * <p>After a restore the readers give their splits back, and all are spread anew.
 */
final class Schedule {
    /** When a key may pass from one reader to another. */
    enum Handover {
        AT_CHECKPOINTS,
        /** The job takes no aligned checkpoints. Any two segments of an unbounded topic may merge, so it has one reader. */
        NEVER,
        /** The job does not need its keys in order. A segment starts on the least loaded reader, and stays there. */
        AT_ONCE
    }

    private record Snapshot(Map<String, SegmentSplit> splits, Set<String> yielded) {}

    final Lineage lineage = new Lineage();

    private final Subtasks subtasks;
    private final boolean isBounded;
    private final Watermarks watermarks;
    private final Set<Integer> started = new HashSet<>();
    private final Set<Integer> ended = new HashSet<>();
    private final NavigableMap<Long, Snapshot> snapshots = new TreeMap<>();

    /** Nothing is assigned while this is null. */
    private @Nullable Handover handover;

    private long finishes;

    Schedule(Subtasks subtasks, EnumeratorState state) {
        this.subtasks = subtasks;
        isBounded = state.isBounded();
        watermarks = new Watermarks(lineage, this::tell);
        for (EnumeratorState.Known known : state.segments()) {
            Node node = new Node(known.split(), known.parents(), known.hasKnownChildren());
            if (known.isWithReader()) {
                node.stage = Stage.UNREPORTED;
            } else if (known.split().isFinished()) {
                restore(node, known.split());
            }
            lineage.add(node);
        }
    }

    /** Tells whether it has not begun, and every restored position has been reported. */
    boolean canBegin() {
        return handover == null && lineage.all().stream().noneMatch(node -> node.stage == Stage.UNREPORTED);
    }

    void begin(Handover handover) {
        this.handover = handover;
        dispatch();
    }

    void follow(String topic, List<Segment> layout) {
        lineage.follow(topic, layout);
        dispatch();
    }

    /**
     * Takes a reader that has started, with the splits of its restored state. Until the first checkpoint after a restore or
     * a move, that state can name splits that have since gone to other readers.
     */
    void register(int reader, List<SegmentSplit> restored) {
        started.add(reader);
        watermarks.started(reader);
        for (SegmentSplit split : restored) {
            Node node = lineage.get(split.splitId());
            if (node != null && (node.stage == Stage.UNREPORTED || node.reader == reader)) {
                restore(node, split);
            }
        }
        dispatch();
    }

    /** Takes back what a failed reader was given after the last completed checkpoint. */
    void giveBack(int reader, List<SegmentSplit> splits) {
        started.remove(reader);
        ended.remove(reader);
        for (SegmentSplit split : splits) {
            Node node = lineage.get(split.splitId());
            if (node != null) {
                rewind(node, split);
            }
        }
    }

    void finish(int reader, Events.Finished event) {
        Node node = lineage.get(event.split().splitId());
        if (node != null) {
            markFinished(node, event.split());
            watermarks.note(node.id(), new Events.EventTime(event.watermark(), false, true));
        }
        tell(reader, new Events.Released(event.split().splitId()));
        dispatch();
    }

    void note(Events.Report report) {
        report.times().forEach(watermarks::note);
    }

    /** Passes the source's watermark on. A reader that has failed may go back in time, so that waits for all. */
    void announceWatermark() {
        if (isWhole()) {
            watermarks.announce(subtasks.count());
        }
    }

    void advanceQuietSegments() {
        watermarks.advanceQuiet(isWhole());
    }

    EnumeratorState snapshot(long checkpointId) {
        List<EnumeratorState.Known> known = new ArrayList<>();
        Snapshot snapshot = new Snapshot(new HashMap<>(), new HashSet<>());
        for (Node node : lineage.all()) {
            boolean isWithReader = node.isRead() || node.stage == Stage.UNREPORTED;
            known.add(new EnumeratorState.Known(node.split, node.parents, isWithReader, node.hasKnownChildren));
            if (node.isFinished()) {
                snapshot.splits.put(node.id(), node.split);
            }
        }
        snapshots.put(checkpointId, snapshot);
        return new EnumeratorState(isBounded, known);
    }

    void note(Events.Snapshot event) {
        Snapshot snapshot = snapshots.get(event.checkpointId());
        if (snapshot != null) {
            event.splits().forEach(split -> snapshot.splits.put(split.splitId(), split));
            snapshot.yielded.addAll(event.yielded());
        }
    }

    void abort(long checkpointId) {
        snapshots.remove(checkpointId);
    }

    /** Returns the splits as a checkpoint holds them. One is finished only if no failure can undo that. */
    List<SegmentSplit> complete(long checkpointId) {
        Snapshot snapshot = snapshots.getOrDefault(checkpointId, new Snapshot(Map.of(), Set.of()));
        snapshots.headMap(checkpointId, true).clear();
        List<SegmentSplit> held = new ArrayList<>();
        for (SegmentSplit split : snapshot.splits.values()) {
            Node node = lineage.get(split.splitId());
            if (node != null) {
                node.checkpointed = split.position();
                held.add(split.finished(node.isSettled()));
                if (node.stage == Stage.MOVING && snapshot.yielded.contains(node.id())) {
                    move(node, split);
                }
            }
        }
        dispatch();
        return held;
    }

    /** Tells a reader something, unless it is not there to hear it. */
    void tell(int reader, SourceEvent event) {
        if (listens(reader)) {
            subtasks.tell(reader, event);
        }
    }

    /** Assigns what can be read now, and evens the load out. */
    void dispatch() {
        if (handover == null) {
            return;
        }
        for (Node node : lineage.all()) {
            if (node.stage == Stage.WAITING && !lineage.isNext(node)) {
                node.reader = NOBODY;
            } else if (node.stage == Stage.WAITING && node.reader == NOBODY) {
                node.reader = choose(node);
            }
        }
        for (Node node : lineage.all()) {
            if (node.stage == Stage.WAITING && listens(node.reader) && isInOrder(node)) {
                watermarks.forget(node.id());
                assign(node);
            }
        }
        if (handover == Handover.AT_CHECKPOINTS && isWhole()) {
            balance();
        }
        if (isBounded) {
            IntStream.range(0, subtasks.count()).filter(this::listens).forEach(this::endIfDone);
        }
    }

    private boolean listens(int reader) {
        return started.contains(reader) && !ended.contains(reader) && subtasks.isRegistered(reader);
    }

    private boolean isWhole() {
        return handover != null
                && IntStream.range(0, subtasks.count()).allMatch(reader -> listens(reader) || ended.contains(reader));
    }

    private boolean isInOrder(Node node) {
        return handover != Handover.AT_CHECKPOINTS
                || lineage.parents(node).allMatch(parent -> parent.reader == node.reader || parent.isSettled());
    }

    private void assign(Node node) {
        node.stage = Stage.READING;
        subtasks.assign(node.reader, node.split);
    }

    private void endIfDone(int reader) {
        // Without checkpoints nothing moves, and in a batch job the other readers may wait for this one's slot.
        if (lineage.all().stream()
                .allMatch(node -> node.isFinished() || (handover == Handover.NEVER && node.reader != reader))) {
            ended.add(reader);
            subtasks.signalEnd(reader);
        }
    }

    private int choose(Node node) {
        Stream<Node> partners;
        if (handover == Handover.AT_ONCE) {
            partners = Stream.empty();
        } else if (handover == Handover.NEVER && !isBounded) {
            partners = lineage.of(node.topic());
        } else {
            partners = Stream.concat(
                    lineage.parents(node).sorted(Comparator.comparingLong(parent -> -parent.finishOrder)),
                    lineage.relatives(node));
        }
        return partners.map(partner -> partner.reader)
                .filter(reader -> reader != NOBODY)
                .findFirst()
                .orElseGet(() -> leastLoaded(loads()));
    }

    private void balance() {
        int[] loads = loads();
        for (Node node : lineage.all()) {
            int heir = leastLoaded(loads);
            if (node.stage == Stage.READING
                    && loads[node.reader] > loads[heir] + 1
                    && listens(heir)
                    && lineage.relatives(node).noneMatch(relative -> relative.reader != NOBODY)) {
                loads[node.reader]--;
                loads[heir]++;
                node.stage = Stage.MOVING;
                node.heir = heir;
                tell(node.reader, new Events.Yield(node.id()));
            }
        }
    }

    private void move(Node node, SegmentSplit split) {
        tell(node.reader, new Events.Released(node.id()));
        node.split = split;
        node.reader = node.heir;
        node.stage = Stage.WAITING;
        if (listens(node.reader)) {
            assign(node);
            watermarks.moved(node);
        }
    }

    /** Counts each reader's segments. Where a topic has one reader it counts topics, so that a restart changes nothing. */
    private int[] loads() {
        int[] loads = new int[subtasks.count()];
        Set<String> counted = new HashSet<>();
        for (Node node : lineage.all()) {
            if (node.reader != NOBODY
                    && !node.isFinished()
                    && counted.add(handover == Handover.NEVER && !isBounded ? node.topic() : node.id())) {
                loads[node.stage == Stage.MOVING ? node.heir : node.reader]++;
            }
        }
        return loads;
    }

    private static int leastLoaded(int[] loads) {
        return IntStream.range(0, loads.length)
                .boxed()
                .min(Comparator.comparingInt(reader -> loads[reader]))
                .orElseThrow();
    }

    private void restore(Node node, SegmentSplit split) {
        node.checkpointed = split.position();
        if (split.isFinished()) {
            markFinished(node, split);
        } else {
            rewind(node, split);
        }
    }

    private void markFinished(Node node, SegmentSplit split) {
        if (!node.isFinished()) {
            node.finishOrder = ++finishes;
        }
        node.split = split;
        node.stage = Stage.FINISHED;
    }

    /** A segment that was finished once has a known end. If the split is there, the broker may have deleted it. */
    private static void rewind(Node node, SegmentSplit split) {
        Position end = node.isFinished() ? node.split.position() : node.split.stop();
        node.split = end == null ? split : split.stoppingAt(end);
        node.stage = Stage.WAITING;
    }
}
