package io.github.v5adapters.internal.simulation;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.internal.consume.plan.Refusal;
import io.github.v5adapters.internal.layout.Layout;
import io.github.v5adapters.internal.layout.SegmentInfo;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One scalable topic with one subscription, as the broker has them, with its faults. */
public final class BrokerModel {
    /** A segment's storage. */
    public static final class Segment {
        final List<Sent> log = new ArrayList<>();
        final List<Cursor> cursors = new ArrayList<>();

        /** Each disconnects a producer. */
        public final List<Runnable> producers = new ArrayList<>();

        SegmentInfo info;
        long sealedAt;

        @Nullable
        Cursor durable;

        Segment(SegmentInfo info) {
            this.info = info;
        }

        public boolean isSealed() {
            return info.isSealed();
        }
    }

    /** How long after a deletion a send may be lost with the topic, since the broker takes an attach that races it. */
    private static final long DELETION_MILLIS = 2_000;

    /** A seal and a deletion take several requests each, and so longer than a client's look-up and its attach. */
    private static final long COLLECTION_MILLIS = 100;

    final Invariants invariants;
    final Controller controller;
    final Set<java.util.function.Consumer<Layout>> watchers = new LinkedHashSet<>();
    final Queue<Refusal> refusals = new ArrayDeque<>();
    int pushesToLose;
    int adminCallsToFail;
    boolean isRegistered;

    private final Clock clock;
    private final History history;
    private final NavigableMap<Long, Segment> segments = new TreeMap<>();
    private long epoch;
    private long nextId;
    private long creations;
    private long deletedAt;

    BrokerModel(Clock clock, History history, Invariants invariants) {
        this.clock = clock;
        this.history = history;
        this.invariants = invariants;
        controller = new Controller(clock, this);
        create(history.segments());
    }

    Collection<Segment> segments() {
        return segments.values();
    }

    boolean exists() {
        return !segments.isEmpty();
    }

    Layout layout() {
        return new Layout(
                epoch, segments.values().stream().map(segment -> segment.info).toList(), null);
    }

    /** A topic that is made again starts at epoch 0 and segment 0. Nobody is told. */
    void create(int count) {
        if (!exists()) {
            clock.tell("The topic is created with", count, "segments");
            epoch = 0;
            nextId = 0;
            for (int index = 0; index < count; index++) {
                add(index * 0x10000 / count, (index + 1) * 0x10000 / count - 1, List.of());
            }
        }
    }

    void delete() {
        clock.tell("The topic is deleted");
        unload();
        segments.clear();
        controller.dropSessions();
        isRegistered = false;
        deletedAt = clock.now();
        invariants.topicDeleted();
    }

    void split(int pick) {
        List<SegmentInfo> active = layout().active();
        if (!active.isEmpty() && active.size() < 6) {
            SegmentInfo parent = active.get(pick % active.size());
            int middle = (parent.hashStart() + parent.hashEnd()) / 2;
            seal(parent);
            clock.tell(
                    "Segment",
                    parent.id(),
                    "is split into",
                    add(parent.hashStart(), middle, List.of(parent.id())),
                    "and",
                    add(middle + 1, parent.hashEnd(), List.of(parent.id())));
            changed();
        }
    }

    void merge(int pick) {
        List<SegmentInfo> active = layout().active();
        if (active.size() > 1) {
            SegmentInfo low = active.get(pick % (active.size() - 1));
            SegmentInfo high = active.get(pick % (active.size() - 1) + 1);
            seal(low);
            seal(high);
            clock.tell(
                    "Segments",
                    low.id(),
                    "and",
                    high.id(),
                    "are merged into",
                    add(low.hashStart(), high.hashEnd(), List.of(low.id(), high.id())));
            changed();
        }
    }

    /** Deletes the drained segments, parents first. It spares a subscription that is not registered, as luck might. */
    void collect() {
        for (Segment segment : List.copyOf(segments.values())) {
            if (isRegistered
                    && clock.now() - segment.sealedAt > COLLECTION_MILLIS
                    && segment.durable != null
                    && segment.durable.isDrained()
                    && segment.info.parents().stream().noneMatch(segments::containsKey)) {
                clock.tell("The broker deletes segment", segment.info.id());
                segments.remove(segment.info.id());
                invariants.expectReplay(false);
                changed();
                segment.durable.disconnectAll();
            }
        }
    }

    void unload() {
        invariants.disturbed();
        for (Segment segment : segments.values()) {
            segment.cursors.forEach(Cursor::disconnectAll);
            segment.producers.forEach(Runnable::run);
            segment.producers.clear();
        }
    }

    /** Finds a segment by its name. The broker makes an active one that no layout has, if it is asked to. */
    public @Nullable Segment find(SegmentInfo named) {
        Segment found = segments.get(named.id());
        if (found != null && found.info.name().equals(named.name())) {
            return found;
        }
        return named.isSealed() ? null : new Segment(named);
    }

    public void store(Segment segment, Sent message) {
        clock.tell("Segment", segment.info.id(), "stores", message);
        segment.log.add(message);
        if (segments.containsValue(segment)) {
            invariants.stored(message);
        } else {
            Invariants.require(
                    clock.now() - deletedAt < DELETION_MILLIS, "a send that succeeded is stored in the topic", message);
        }
        segment.cursors.forEach(Cursor::dispatch);
    }

    Cursor durableCursor(Segment segment, boolean atLatest) {
        if (segment.durable == null) {
            segment.durable = newCursor(segment, atLatest ? segment.log.size() : 0);
        }
        return segment.durable;
    }

    Cursor newCursor(Segment segment, int firstEntry) {
        Cursor cursor = new Cursor(this, segment, history, firstEntry);
        segment.cursors.add(cursor);
        return cursor;
    }

    /** Makes the missing cursors of the active segments, at their beginning. */
    boolean register(Layout seen) {
        if (adminCallsToFail > 0) {
            adminCallsToFail--;
            return false;
        }
        if (!exists() || !layout().isOfSameTopicAs(seen)) {
            return false;
        }
        isRegistered = true;
        segments.values().stream()
                .filter(segment -> !segment.isSealed())
                .forEach(segment -> durableCursor(segment, false));
        return true;
    }

    void drained() {
        controller.reassignSoon();
    }

    private long add(int start, int end, List<Long> parents) {
        long id = nextId++;
        Segment segment = new Segment(new SegmentInfo(
                id, start + "-" + end + "-" + id, null, start, end, List.of(), parents, false, ++creations));
        segments.put(id, segment);
        if (isRegistered) {
            durableCursor(segment, false);
        }
        return id;
    }

    private void seal(SegmentInfo info) {
        Segment segment = requireNonNull(segments.get(info.id()));
        segment.sealedAt = clock.now();
        segment.info = new SegmentInfo(
                info.id(),
                info.name(),
                null,
                info.hashStart(),
                info.hashEnd(),
                List.of(),
                info.parents(),
                true,
                info.createdAtMillis());
        segment.cursors.forEach(
                cursor -> cursor.attachments.stream().limit(1).forEach(Cursor.Attachment::askIfDrained));
    }

    private void changed() {
        epoch++;
        controller.reassignSoon();
        if (pushesToLose > 0) {
            pushesToLose--;
            clock.tell("The push of that layout is lost");
        } else {
            Layout layout = layout();
            watchers.forEach(watcher -> watcher.accept(layout));
        }
    }
}
