package io.github.v5adapters.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.v5adapters.client.Segment;
import io.github.v5adapters.flink.internal.Position;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * Plays Flink's part and the broker's around a {@link Schedule}. A message is its event time, and they count up from 1.
 * Events reach a reader at once, and the enumerator later.
 */
final class SimulatedJob implements Subtasks {
    private static final String TOPIC = "topic://a/b/c";

    private record Listed(long id, String topic, List<Long> parents, boolean isSealed) implements Segment {}

    /** A reader, with the messages that the state downstream of it holds. */
    private static final class Subtask {
        final Map<String, SegmentSplit> reading = new TreeMap<>();
        final Map<String, Long> watermarks = new HashMap<>();
        final Map<String, SegmentSplit> unreleased = new TreeMap<>();
        final Set<String> toYield = new HashSet<>();
        final Deque<Runnable> unsent = new ArrayDeque<>();
        final List<SegmentSplit> assignedSinceCheckpoint = new ArrayList<>();
        final List<Long> emitted;
        final List<SegmentSplit> restored;
        List<SegmentSplit> stored;
        List<Long> storedEmitted;
        boolean isRegistered;
        long watermark = Long.MIN_VALUE;

        Subtask(List<SegmentSplit> stored, List<Long> storedEmitted) {
            this.stored = stored;
            this.storedEmitted = storedEmitted;
            restored = stored;
            emitted = new ArrayList<>(storedEmitted);
        }
    }

    private final Random random;
    private final Schedule.Handover handover;
    private final List<Listed> layout = new ArrayList<>();
    private final List<List<Long>> messages = new ArrayList<>();
    private final List<Subtask> subtasks = new ArrayList<>();
    private Schedule schedule;
    private EnumeratorState stored = new EnumeratorState(false, List.of());
    private long checkpoints;
    private long time;

    SimulatedJob(Random random, Schedule.Handover handover) {
        this.random = random;
        this.handover = handover;
        for (int roots = 1 + random.nextInt(4); roots > 0; roots--) {
            add(List.of());
        }
        restore();
    }

    void step() {
        int reader = random.nextInt(count());
        switch (random.nextInt(24)) {
            case 0 -> split();
            case 1 -> merge();
            case 2, 3 -> checkpoint(random.nextInt(4) > 0);
            case 4 -> {
                switch (random.nextInt(4)) {
                    case 0 -> restore();
                    case 1 -> IntStream.range(0, count()).forEach(this::fail);
                    default -> fail(reader);
                }
            }
            case 5, 6 -> lookUp();
            case 7, 8, 9 ->
                messages.get(active().get(random.nextInt(active().size())).intValue())
                        .add(++time);
            case 10 -> schedule.advanceQuietSegments();
            case 11, 12, 13 -> schedule.announceWatermark();
            case 14, 15, 16, 17, 18 -> read(reader);
            default -> talk(reader);
        }
    }

    void settle() {
        for (long round = 0; round < 3L * layout.size() + time + 6; round++) {
            for (int reader = 0; reader < count(); reader++) {
                read(reader);
                talk(reader);
            }
            lookUp();
            checkpoint(true);
            schedule.advanceQuietSegments();
            schedule.announceWatermark();
        }
    }

    List<Long> active() {
        return layout.stream()
                .filter(segment -> !segment.isSealed)
                .map(Listed::id)
                .toList();
    }

    List<Long> published() {
        return LongStream.rangeClosed(1, time).boxed().toList();
    }

    List<Long> emitted() {
        return subtasks.stream().flatMap(subtask -> subtask.emitted.stream()).toList();
    }

    IntStream loads() {
        return subtasks.stream().mapToInt(subtask -> subtask.reading.size());
    }

    /** Tells whether the topic has changed, and its last message has been read since the last restart. */
    boolean hasChanged() {
        return active().size() < layout.size()
                && subtasks.stream().anyMatch(subtask -> subtask.watermarks.containsValue(time));
    }

    List<Long> watermarks() {
        return subtasks.stream().map(subtask -> subtask.watermark).toList();
    }

    @Override
    public int count() {
        return subtasks.size();
    }

    @Override
    public boolean isRegistered(int reader) {
        return subtasks.get(reader).isRegistered;
    }

    @Override
    public void assign(int reader, SegmentSplit split) {
        Subtask own = subtasks.get(reader);
        assertThat(own.isRegistered).isTrue();
        if (handover != Schedule.Handover.AT_ONCE) {
            Set<Long> processed = new HashSet<>(own.emitted);
            subtasks.forEach(other -> processed.addAll(other.storedEmitted));
            assertThat(processed)
                    .as("what comes before %s was emitted by the same reader, or is in a checkpoint", split)
                    .containsAll(before(split));
        }
        own.reading.put(split.splitId(), split);
        own.watermarks.put(split.splitId(), Long.MIN_VALUE);
        own.assignedSinceCheckpoint.add(split);
    }

    @Override
    public void tell(int reader, SourceEvent event) {
        Subtask own = subtasks.get(reader);
        assertThat(own.isRegistered).isTrue();
        if (event instanceof Events.Released released) {
            own.unreleased.remove(released.split());
        } else if (event instanceof Events.Yield asked) {
            own.toYield.add(asked.split());
        } else if (event instanceof Events.Inherit inherit) {
            own.watermarks.merge(inherit.split(), inherit.watermark(), Math::max);
        } else if (event instanceof Events.Follow follow) {
            SegmentSplit split = own.reading.get(follow.split());
            if (split != null && isCaughtUp(split)) {
                own.watermarks.merge(follow.split(), follow.watermark(), Math::max);
            }
        } else {
            Events.Limit limit = (Events.Limit) event;
            assertThat(limit.isIdle()).isFalse();
            assertThat(new HashSet<>(emitted()))
                    .as("no message is late")
                    .containsAll(
                            LongStream.rangeClosed(1, limit.watermark()).boxed().toList());
            own.watermark = Math.max(own.watermark, limit.watermark());
        }
    }

    @Override
    public void signalEnd(int reader) {
        throw new AssertionError("The source is unbounded");
    }

    private List<Long> before(SegmentSplit split) {
        List<Long> earlier = new ArrayList<>(messagesOf(split).subList(0, readOf(split)));
        Deque<Long> ancestors = new ArrayDeque<>(layout.get((int) split.segment()).parents);
        for (Set<Long> seen = new HashSet<>(); !ancestors.isEmpty(); ) {
            long ancestor = ancestors.remove();
            if (seen.add(ancestor)) {
                earlier.addAll(messages.get((int) ancestor));
                ancestors.addAll(layout.get((int) ancestor).parents);
            }
        }
        return earlier;
    }

    private List<Long> messagesOf(SegmentSplit split) {
        return messages.get((int) split.segment());
    }

    private static int readOf(SegmentSplit split) {
        return (int) split.position().entry() + 1;
    }

    private boolean isCaughtUp(SegmentSplit split) {
        return readOf(split) == messagesOf(split).size();
    }

    private void add(List<Long> parents) {
        layout.add(new Listed(layout.size(), "segment", parents, false));
        messages.add(new ArrayList<>());
        parents.forEach(id ->
                layout.set(id.intValue(), new Listed(id, "segment", layout.get(id.intValue()).parents, true)));
    }

    private void split() {
        List<Long> parent = List.of(active().get(random.nextInt(active().size())));
        add(parent);
        add(parent);
    }

    private void merge() {
        List<Long> active = new ArrayList<>(active());
        Collections.shuffle(active, random);
        if (active.size() > 1) {
            add(List.copyOf(active.subList(0, 2)));
        }
    }

    private void lookUp() {
        if (!schedule.lineage.topicsToFollow().isEmpty()) {
            schedule.follow(TOPIC, List.copyOf(layout));
        }
    }

    /** Takes one step on each segment, and reports. */
    private void read(int reader) {
        Subtask own = subtasks.get(reader);
        Map<String, Events.EventTime> times = new HashMap<>();
        for (SegmentSplit split : List.copyOf(own.reading.values())) {
            String id = split.splitId();
            if (!isCaughtUp(split)) {
                long message = messagesOf(split).get(readOf(split));
                Position next = Position.afterEntry(1, readOf(split));
                own.emitted.add(message);
                own.watermarks.merge(id, message, Math::max);
                own.reading.put(id, split.at(next, next));
            } else if (layout.get((int) split.segment()).isSealed) {
                var finished = new Events.Finished(split.finished(true), own.watermarks.get(id));
                own.reading.remove(id);
                own.toYield.remove(id);
                own.unreleased.put(id, finished.split());
                own.unsent.add(() -> schedule.finish(reader, finished));
                continue;
            }
            times.put(id, new Events.EventTime(own.watermarks.get(id), false, isCaughtUp(split)));
        }
        own.unsent.add(() -> schedule.note(new Events.Report(times)));
    }

    private void talk(int reader) {
        Subtask own = subtasks.get(reader);
        if (!own.isRegistered) {
            own.isRegistered = true;
            schedule.register(reader, own.restored);
            if (schedule.canBegin()) {
                schedule.lineage.follow(TOPIC, List.copyOf(layout));
                schedule.begin(handover);
            }
        }
        while (!own.unsent.isEmpty()) {
            own.unsent.remove().run();
        }
    }

    /** As in Flink, the enumerator's state comes first, and a reader may have news that it has not yet told. */
    private void checkpoint(boolean completes) {
        if (!subtasks.stream().allMatch(subtask -> subtask.isRegistered)) {
            return;
        }
        long id = ++checkpoints;
        EnumeratorState state = schedule.snapshot(id);
        for (Subtask own : subtasks) {
            own.toYield.forEach(split ->
                    Optional.ofNullable(own.reading.remove(split)).ifPresent(left -> own.unreleased.put(split, left)));
            own.toYield.clear();
            List<SegmentSplit> splits = Stream.concat(own.reading.values().stream(), own.unreleased.values().stream())
                    .toList();
            Set<String> yielded = own.unreleased.values().stream()
                    .filter(split -> !split.isFinished())
                    .map(SegmentSplit::splitId)
                    .collect(Collectors.toSet());
            own.unsent.add(() -> schedule.note(new Events.Snapshot(id, splits, yielded)));
            if (completes) {
                own.stored = splits;
                own.storedEmitted = List.copyOf(own.emitted);
                own.assignedSinceCheckpoint.clear();
            }
        }
        if (!completes) {
            schedule.abort(id);
            return;
        }
        stored = state;
        IntStream.range(0, count()).forEach(this::talk);
        Set<Long> held = new HashSet<>(emitted());
        for (SegmentSplit acknowledged : schedule.complete(id)) {
            List<Long> all = messagesOf(acknowledged);
            assertThat(held).containsAll(acknowledged.isFinished() ? all : all.subList(0, readOf(acknowledged)));
        }
    }

    private void fail(int reader) {
        Subtask own = subtasks.get(reader);
        subtasks.set(reader, new Subtask(own.stored, own.storedEmitted));
        schedule.giveBack(reader, own.assignedSinceCheckpoint);
    }

    private void restore() {
        List<SegmentSplit> splits =
                subtasks.stream().flatMap(subtask -> subtask.stored.stream()).toList();
        List<Long> emitted = subtasks.stream()
                .flatMap(subtask -> subtask.storedEmitted.stream())
                .toList();
        subtasks.clear();
        int parallelism = 1 + random.nextInt(4);
        for (int reader = 0; reader < parallelism; reader++) {
            subtasks.add(new Subtask(
                    IntStream.iterate(reader, i -> i < splits.size(), i -> i + parallelism)
                            .mapToObj(splits::get)
                            .toList(),
                    reader == 0 ? emitted : List.of()));
        }
        schedule = new Schedule(this, stored);
        if (stored.segments().isEmpty()) {
            schedule.follow(TOPIC, List.copyOf(layout));
        }
    }
}
