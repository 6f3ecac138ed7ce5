package io.github.v5adapters.flink.source;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.internal.Connection;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One subtask of the source. The task's thread calls it, and takes messages straight from Pulsar's queues.
 *
 * <p>A checkpoint can pass before the enumerator hears that a split has ended. So a split that is finished or yielded stays
 * in this reader's state until the enumerator has released it.
 */
final class SegmentReader<V, T> implements SourceReader<T, SegmentSplit> {
    private static final long CHECK_MILLIS = 50;

    /** A segment gives at most so many messages before the next has its turn. */
    private static final int TURN = 500;

    private final class Lane {
        final String id;
        final OpenSegment<V> segment;

        @Nullable
        SourceOutput<T> sink;

        Events.@Nullable EventTime reported;
        boolean isPaused;
        boolean isToYield;

        Lane(SegmentSplit split) {
            id = split.splitId();
            segment = new OpenSegment<>(split, settings, client, schema, SegmentReader.this::wake);
        }

        SourceOutput<T> output() {
            if (sink == null) {
                sink = requireNonNull(output).createOutputForSplit(id);
            }
            return sink;
        }
    }

    private final SourceReaderContext context;
    private final SourceSettings settings;
    private final Schema<V> schema;
    private final MessageEmitter<V, T> emitter;
    private final FlinkOperator operator;
    private final Connection connection;
    private final V5ClientAdapter client;

    /** The first has its turn. */
    private final Deque<Lane> lanes = new ArrayDeque<>();

    private final Map<String, SegmentSplit> unreleased = new HashMap<>();

    /**
     * What may emit a watermark waits here for the next poll, since a source that Flink has stopped for a savepoint must
     * emit no more. Only the last of each kind counts.
     */
    private final Map<String, ThrowingRunnable<IOException>> beforeNextPoll = new LinkedHashMap<>();

    private volatile CompletableFuture<Void> arrival = completedFuture(null);
    private volatile long pendingEntries = -1;
    private @Nullable ReaderOutput<T> output;
    private @Nullable WatermarkLimit limit;
    private @Nullable Future<?> checks;
    private int takenInTurn;
    private boolean hasEnded;

    SegmentReader(
            SourceReaderContext context,
            SourceSettings settings,
            Schema<V> schema,
            MessageDeserializer<V, T> deserializer)
            throws IOException {
        this.context = context;
        this.settings = settings;
        this.schema = schema;
        emitter = new MessageEmitter<>(deserializer, context.metricGroup());
        operator = new FlinkOperator(context);
        connection = settings.connect();
        client = connection.adapter();
    }

    @Override
    public void start() {
        context.sendSourceEventToCoordinator(new Events.Started(operator.takesAlignedCheckpoints()));
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> output) throws IOException {
        if (limit == null) {
            this.output = output;
            limit = new WatermarkLimit(output, operator);
            checks = operator.every(CHECK_MILLIS, () -> later("check", this::check));
        }
        while (!beforeNextPoll.isEmpty()) {
            requireNonNull(beforeNextPoll.remove(
                            beforeNextPoll.keySet().iterator().next()))
                    .run();
        }
        for (int left = lanes.size(); left > 0; left--) {
            Lane lane = lanes.element();
            Message<V> message = lane.isPaused ? null : lane.segment.poll();
            if (message == null || ++takenInTurn == TURN) {
                takenInTurn = 0;
                lanes.add(lanes.remove());
            }
            if (message != null) {
                emitter.emit(message, lane.output());
                return InputStatus.MORE_AVAILABLE;
            }
        }
        if (hasEnded) {
            limit.end();
            return InputStatus.END_OF_INPUT;
        }
        if (arrival.isDone()) {
            arrival = new CompletableFuture<>();
            return InputStatus.MORE_AVAILABLE; // a message may have come since its segment's turn
        }
        return InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public CompletableFuture<Void> isAvailable() {
        return arrival;
    }

    @Override
    public void addSplits(List<SegmentSplit> splits) {
        splits.forEach(split -> lanes.add(new Lane(split)));
        wake();
    }

    @Override
    public void notifyNoMoreSplits() {
        hasEnded = true;
        wake();
    }

    @Override
    public void pauseOrResumeSplits(Collection<String> toPause, Collection<String> toResume) {
        for (Lane lane : lanes) {
            lane.isPaused = toPause.contains(lane.id) || (lane.isPaused && !toResume.contains(lane.id));
        }
        wake();
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        if (event instanceof Events.Limit whole) {
            later("limit", () -> requireNonNull(limit).set(whole));
        } else if (event instanceof Events.Released released) {
            unreleased.remove(released.split());
        } else if (event instanceof Events.Yield asked) {
            find(asked.split()).ifPresent(lane -> lane.isToYield = true);
        } else if (event instanceof Events.Inherit inherit) {
            later(inherit.split(), () -> find(inherit.split()).ifPresent(lane -> advance(lane, inherit.watermark())));
        } else if (event instanceof Events.Follow follow) {
            find(follow.split()).ifPresent(lane -> lane.segment.ifCaughtUp(() -> advance(lane, follow.watermark())));
        } else {
            boolean isFirst = pendingEntries < 0;
            pendingEntries = ((Events.Backlog) event).entries();
            if (isFirst) {
                context.metricGroup().setPendingRecordsGauge(() -> emitter.messagesIn(pendingEntries));
            }
        }
    }

    @Override
    public List<SegmentSplit> snapshotState(long checkpointId) {
        for (Lane lane : List.copyOf(lanes)) {
            if (output != null && lane.isToYield && !lane.segment.isFinished()) {
                tryToYield(lane);
            }
        }
        List<SegmentSplit> splits = new ArrayList<>(unreleased.values());
        Set<String> yielded = splits.stream()
                .filter(split -> !split.isFinished())
                .map(SegmentSplit::splitId)
                .collect(Collectors.toSet());
        lanes.forEach(lane -> splits.add(lane.segment.split()));
        context.sendSourceEventToCoordinator(new Events.Snapshot(checkpointId, List.copyOf(splits), yielded));
        return splits;
    }

    @Override
    public void close() throws IOException {
        if (checks != null) {
            checks.cancel(false);
        }
        connection.close();
    }

    private void later(String kind, ThrowingRunnable<IOException> action) {
        beforeNextPoll.put(kind, action);
        wake();
    }

    private void wake() {
        arrival.complete(null);
    }

    private void check() throws IOException {
        Map<String, Events.EventTime> changed = new HashMap<>();
        for (Lane lane : List.copyOf(lanes)) {
            if (!lane.segment.isFinished()) {
                lane.segment.check();
            }
            if (lane.segment.isFinished()) {
                long watermark = lastTimeOf(lane).watermark();
                context.sendSourceEventToCoordinator(new Events.Finished(leave(lane), watermark));
                continue;
            }
            Events.EventTime time = timeOf(lane);
            if (!time.equals(lane.reported)) {
                lane.reported = time;
                changed.put(lane.id, time);
            }
        }
        if (!changed.isEmpty()) {
            context.sendSourceEventToCoordinator(new Events.Report(changed));
        }
    }

    /**
     * A split stays for a later checkpoint if it has not yet been given the watermark that it came with, or if it is paused.
     * Flink would take that one for paused still when it came back.
     */
    private void tryToYield(Lane lane) {
        Events.EventTime last = lastTimeOf(lane); // which can pause it
        if (!lane.isPaused && !beforeNextPoll.containsKey(lane.id)) {
            context.sendSourceEventToCoordinator(new Events.Report(Map.of(lane.id, last)));
            leave(lane);
        }
    }

    private Events.EventTime timeOf(Lane lane) {
        return new Events.EventTime(operator.watermarkOf(lane.id), operator.isIdle(lane.id), lane.segment.isQuiet());
    }

    /** A split's generator ends with its lane, and nothing else knows the times of the records since its last watermark. */
    private Events.EventTime lastTimeOf(Lane lane) {
        FlinkOperator.flush(lane.output());
        return timeOf(lane);
    }

    private SegmentSplit leave(Lane lane) {
        SegmentSplit split = lane.segment.split();
        lanes.remove(lane);
        lane.segment.close();
        requireNonNull(output).releaseOutputForSplit(lane.id);
        unreleased.put(lane.id, split);
        return split;
    }

    /** A watermark would end an idleness that the job's generator does not announce again. */
    private void advance(Lane lane, long watermark) {
        if (!operator.isIdle(lane.id)) {
            lane.output().emitWatermark(new Watermark(watermark));
        }
    }

    private Optional<Lane> find(String split) {
        return lanes.stream().filter(lane -> lane.id.equals(split)).findFirst();
    }
}
