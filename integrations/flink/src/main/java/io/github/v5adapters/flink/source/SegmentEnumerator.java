package io.github.v5adapters.flink.source;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.internal.BundledJob;
import io.github.v5adapters.flink.internal.Connection;
import io.github.v5adapters.flink.internal.Futures;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects the {@link Schedule} with Flink and with the broker. Flink's coordinator thread calls it. */
final class SegmentEnumerator implements SplitEnumerator<SegmentSplit, EnumeratorState> {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentEnumerator.class);
    private static final long WATERMARK_MILLIS = 50;
    private static final long LAYOUT_MILLIS = 200;
    private static final long QUIET_ROUND_MILLIS = 2_000;
    private static final long BACKLOG_MILLIS = 5_000;

    private final SplitEnumeratorContext<SegmentSplit> context;
    private final SourceSettings settings;
    private final boolean isRestored;
    private final Schedule schedule;
    private final Lineage lineage;
    private final Set<String> restoredTopics;
    private final Chores chores;
    private final Map<Integer, Long> backlogs = new HashMap<>();

    // These are made in start, since a client would leave its thread locals on the job manager's own threads.
    private volatile @Nullable Connection connection;
    private volatile @Nullable Subscription subscription;

    @SuppressWarnings("NullAway.Init")
    private V5ClientAdapter client;

    @SuppressWarnings("NullAway.Init")
    private Intake intake;

    /** The topics that have a finished segment and no children yet, each with the number of look-ups so far. */
    private final Map<String, Integer> lookUps = new HashMap<>();

    /** Takes null for a job that starts without state. */
    SegmentEnumerator(
            SplitEnumeratorContext<SegmentSplit> context, SourceSettings settings, @Nullable EnumeratorState restored)
            throws IOException {
        if (restored != null && restored.isBounded() != settings.isBounded()) {
            throw new IOException("The restored source was " + (restored.isBounded() ? "bounded" : "unbounded")
                    + ", and this one is not: keep its stop position as it was, or give the source a new uid.");
        }
        this.context = context;
        this.settings = settings;
        isRestored = restored != null;
        List<EnumeratorState.Known> known = restored == null
                ? List.of()
                : restored.segments().stream()
                        .filter(one -> settings.reads(one.split().topic()))
                        .toList();
        schedule = new Schedule(new FlinkSubtasks(context), new EnumeratorState(settings.isBounded(), known));
        lineage = schedule.lineage;
        restoredTopics = lineage.topics();
        chores = new Chores(context);
    }

    /** It blocks, so that no checkpoint is taken before the start and stop positions are fixed. */
    @Override
    public void start() {
        try {
            BundledJob.loadClient();
            connection = settings.connect();
            if (chores.isClosed()) {
                connection.close(); // the job has ended meanwhile
                return;
            }
            client = connection.adapter();
            subscription = settings.subscription() == null ? null : new Subscription(connection, settings);
            intake = new Intake(client, settings, subscription);
            for (String topic : firstTopics()) {
                open(topic, settings.start()).forEach(lineage::add);
            }
        } catch (IOException e) {
            throw new FlinkRuntimeException(e.getMessage(), e);
        }
    }

    /** Every reader gets its splits unasked. */
    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {}

    /** The reader's first event follows. */
    @Override
    public void addReader(int reader) {}

    @Override
    public void addSplitsBack(List<SegmentSplit> splits, int reader) {
        schedule.giveBack(reader, splits);
    }

    @Override
    public void handleSourceEvent(int reader, SourceEvent event) {
        if (event instanceof Events.Report report) {
            schedule.note(report);
        } else if (event instanceof Events.Snapshot snapshot) {
            schedule.note(snapshot);
        } else if (event instanceof Events.Finished finished) {
            schedule.finish(reader, finished);
        } else {
            backlogs.remove(reader);
            schedule.register(
                    reader,
                    requireNonNull(context.registeredReaders().get(reader)).getReportedSplitsOnRegistration());
            if (schedule.canBegin()) {
                begin((Events.Started) event);
            }
        }
    }

    @Override
    public EnumeratorState snapshotState(long checkpointId) {
        return schedule.snapshot(checkpointId);
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) {
        schedule.abort(checkpointId);
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) {
        List<SegmentSplit> held = schedule.complete(checkpointId);
        Subscription subscription = this.subscription;
        if (subscription == null) {
            return;
        }
        Set<String> succeeded = lineage.ancestorsOf(subscription::hasAcknowledged);
        for (SegmentSplit split : held) {
            subscription.acknowledge(split);
            if (split.isFinished() && !settings.isBounded()) {
                subscription.drain(split, split.isAtStart() || succeeded.contains(split.splitId()));
            }
        }
        subscription.retain(lineage.all().stream().map(Node::id).collect(Collectors.toSet()));
    }

    @Override
    public void close() throws IOException {
        chores.close();
        try (Connection last = connection) {
            if (subscription != null) {
                subscription.flush();
            }
        }
    }

    /** What a pattern matches and a restored state lacks was made since, and is found as such. */
    private List<String> firstTopics() throws IOException {
        Pattern pattern = settings.pattern();
        if (pattern == null) {
            return settings.scalableNames().stream()
                    .filter(topic -> !restoredTopics.contains(topic))
                    .toList();
        }
        return isRestored
                ? List.of()
                : Futures.get(client.topics(pattern)).stream().sorted().toList();
    }

    private void begin(Events.Started job) {
        for (String topic : restoredTopics) {
            try {
                intake.reopen(topic, lineage);
            } catch (IOException e) {
                throw new FlinkRuntimeException(
                        "Cannot go on reading '" + settings.nameOf(topic) + "': " + e.getMessage(), e);
            }
        }
        schedule.begin(handover(job));
        chores.every(WATERMARK_MILLIS, schedule::announceWatermark);
        chores.every(QUIET_ROUND_MILLIS, schedule::advanceQuietSegments);
        if (!settings.isBounded()) {
            chores.repeat(LAYOUT_MILLIS, this::findChildren);
            chores.repeat(settings.discoveryInterval().toMillis(), this::discover);
        }
        if (settings.recordsSubscription()) {
            chores.repeat(BACKLOG_MILLIS, this::countBacklog);
        }
    }

    private Schedule.Handover handover(Events.Started job) {
        if (!settings.keepsKeyOrder() && (job.takesAlignedCheckpoints() || !settings.isBounded())) {
            return Schedule.Handover.AT_ONCE;
        }
        if (job.takesAlignedCheckpoints()) {
            return Schedule.Handover.AT_CHECKPOINTS;
        }
        if (!settings.isBounded() && context.currentParallelism() > 1) {
            LOG.warn(
                    "The job takes no aligned checkpoints, so one subtask reads all of a topic, to keep each key in order."
                            + " To use more, turn aligned checkpoints on, or call setKeepKeyOrder(false), or in SQL set"
                            + " 'scan.keep-key-order' = 'false'.");
        }
        return Schedule.Handover.NEVER;
    }

    private List<Node> open(String topic, StartPosition start) throws IOException {
        try {
            return intake.open(topic, start);
        } catch (IOException e) {
            throw new IOException("Cannot read '" + settings.nameOf(topic) + "': " + e.getMessage(), e);
        }
    }

    /** A child can be read only after its parent, so a scalable topic's layout matters only when a segment has ended. */
    private CompletableFuture<?> findChildren() {
        Set<String> topics = lineage.topicsToFollow();
        lookUps.keySet().retainAll(topics);
        for (String topic : topics) {
            if (lookUps.merge(topic, 1, Integer::sum) == 10) { // the broker seals a moment before it shows the children
                LOG.warn(
                        "A segment of '{}' has ended, and the source waits for the layout to name its children.",
                        topic);
            }
        }
        return Futures.each(topics, this::lookUp);
    }

    /** Looks for new topics of the pattern, or for new partitions of the classic topics. */
    private CompletableFuture<?> discover() {
        Pattern pattern = settings.pattern();
        if (pattern == null) {
            return Futures.each(
                    lineage.topics().stream().filter(settings::isNamedAsClassic).toList(), this::lookUp);
        }
        Set<String> known = lineage.topics();
        return client.topics(pattern)
                .thenCompose(found -> Futures.each(
                        found.stream().filter(topic -> !known.contains(topic)).toList(),
                        topic -> chores.then(
                                chores.blocking(() -> open(topic, StartPosition.earliest())),
                                nodes -> addLate(topic, nodes))));
    }

    private void addLate(String topic, List<Node> nodes) throws IOException {
        if (nodes.get(nodes.size() - 1).split.segment() >= nodes.size()) {
            settings.reportDeleted("segments of the new topic '" + topic + "'");
        }
        nodes.forEach(lineage::add);
        schedule.dispatch();
    }

    private CompletableFuture<?> lookUp(String topic) {
        return chores.then(settings.layout(client, topic), layout -> {
            if (layout.isEmpty()) {
                intake.drop(topic, lineage);
                return;
            }
            List<Long> unseen = lineage.unseen(topic, layout);
            if (!unseen.isEmpty() && !settings.recordsSubscription()) { // which lets the broker delete only empty ones
                settings.reportDeleted("the segments " + unseen + " of '" + topic + "'");
            }
            schedule.follow(topic, layout);
        });
    }

    private CompletableFuture<?> countBacklog() {
        long[] entries = new long[context.currentParallelism()];
        String name = requireNonNull(settings.subscription());
        CompletableFuture<?> counted = Futures.each(
                lineage.topics(),
                topic -> chores.then(
                        client.cursors(settings.nameOf(topic)),
                        cursors -> Backlogs.add(entries, lineage, topic, cursors, name)));
        return chores.then(counted, done -> {
            for (int reader = 0; reader < entries.length; reader++) {
                if (!Objects.equals(backlogs.put(reader, entries[reader]), entries[reader])) {
                    schedule.tell(reader, new Events.Backlog(entries[reader]));
                }
            }
        });
    }
}
