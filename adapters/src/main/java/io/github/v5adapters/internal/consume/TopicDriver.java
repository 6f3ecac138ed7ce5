package io.github.v5adapters.internal.consume;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.v5adapters.internal.admin.Registry;
import io.github.v5adapters.internal.classic.TopicNames;
import io.github.v5adapters.internal.consume.acks.HandOutLog;
import io.github.v5adapters.internal.consume.input.Input;
import io.github.v5adapters.internal.consume.input.MessageAddress;
import io.github.v5adapters.internal.consume.input.Settings;
import io.github.v5adapters.internal.consume.input.Start;
import io.github.v5adapters.internal.consume.plan.Command;
import io.github.v5adapters.internal.consume.plan.Event;
import io.github.v5adapters.internal.consume.plan.Rules;
import io.github.v5adapters.internal.consume.plan.Timer;
import io.github.v5adapters.internal.consume.plan.TopicPlan;
import io.github.v5adapters.internal.consume.segment.Access;
import io.github.v5adapters.internal.consume.segment.AttachSpec;
import io.github.v5adapters.internal.consume.segment.KeySharedNames;
import io.github.v5adapters.internal.consume.segment.Probe;
import io.github.v5adapters.internal.consume.segment.SegmentConsumer;
import io.github.v5adapters.internal.consume.segment.Surveyor;
import io.github.v5adapters.internal.engine.Instruments;
import io.github.v5adapters.internal.id.Mark;
import io.github.v5adapters.internal.layout.Layout;
import io.github.v5adapters.internal.layout.LayoutWatch;
import io.github.v5adapters.internal.layout.SegmentInfo;
import io.github.v5adapters.internal.plumbing.Futures;
import io.github.v5adapters.internal.wire.Scope;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.PulsarClientException.InvalidConfigurationException;
import org.apache.pulsar.client.api.PulsarClientException.TopicDoesNotExistException;
import org.apache.pulsar.client.api.Range;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.common.util.FutureUtil;
import org.jspecify.annotations.Nullable;

/**
 * Runs the {@link TopicPlan} of one topic: it turns Pulsar's callbacks into events, and carries the commands out. The consumer's lock guards it, except where a method says so.
 */
final class TopicDriver<T> {
    final Input input;
    final Scope scope;
    final Attachments<T> segments;
    final HandOutLog handedOut = new HandOutLog(HandOutLog.MAX_RUNS);

    private final ConsumerCore<T> core;
    private final Settings<T> settings;
    private final SerialExecutor serial;
    private final Start start;
    private final TopicPlan plan;
    private final KeySharedNames names;
    private final @Nullable LayoutWatch watch;
    private final CompletableFuture<Boolean> started;
    private final IdleSessions idleSessions;
    private final MigrationGate migration;
    private final ConsumerHealth health;
    private final Map<Long, Surveyor> surveyors = new HashMap<>();

    /** Each is made when its turn comes, so that it tells how things stand after the commands before it. */
    private final Queue<Supplier<@Nullable Event>> events = new ArrayDeque<>();

    private final Queue<Runnable> awaitingAttach = new ArrayDeque<>();
    private final Map<Timer, Future<?>> timers = new HashMap<>();
    private final NavigableMap<Long, SegmentConsumer<T>> readable = new TreeMap<>();
    private volatile Layout layout = new Layout(-1, List.of(), null);
    private volatile Layout whole = layout;
    private volatile boolean isRefused;
    private Schema<T> schema;
    private @Nullable Starts starts;
    private @Nullable Assignments session;
    private volatile @Nullable Map<Long, List<Range>> assigned;
    private @Nullable Seek seek;
    private CompletableFuture<?> registering = completedFuture(true);
    private boolean isDispatching;

    private record Seek(Function<SegmentInfo, ?> targets, CompletableFuture<Boolean> ended) {}

    TopicDriver(Input input, ConsumerCore<T> core) {
        this.input = input;
        this.core = core;
        settings = core.settings;
        serial = core.serial;
        scope = settings.scope().child();
        schema = settings.schema();
        start = input.isLate() ? Start.EARLIEST : settings.start();
        started = scope.bind(new CompletableFuture<>());
        names = new KeySharedNames(input.name(), settings.subscription());
        boolean startsAtLatest =
                settings.isDurable() && start.position() == SubscriptionInitialPosition.Latest && !input.isClassic();
        plan = new TopicPlan(new Rules(
                settings.isDurable(),
                settings.isOrdered(input),
                settings.isStream(input),
                settings.type(input) == SubscriptionType.Key_Shared,
                settings.dealsBuckets(input) && input.only() == null && !settings.isStream(input),
                startsAtLatest,
                scope.backoff(),
                scope.operationTimeoutMillis()));
        idleSessions = new IdleSessions(number -> session("key-shared-" + number, next -> {}));
        Callbacks callbacks = new Callbacks();
        segments = new Attachments<>(
                serial, spec -> SegmentConsumer.open(spec, schema, callbacks, core.application), this::on);
        migration = new MigrationGate(serial, () -> Notices.migrationWaits(this), this::follow);
        health = new ConsumerHealth(toString());
        boolean mayCreate = settings.conf().getTopicsPattern() == null
                && (input.only() == null || TopicNames.isPersistent(input.name()));
        watch = input.isClassic()
                ? null
                : new LayoutWatch(
                        scope,
                        input.name(),
                        mayCreate,
                        settings.conf().getAutoUpdatePartitionsIntervalSeconds(),
                        callbacks);
    }

    /** Subscribes. If that fails, the caller closes this. */
    CompletableFuture<?> start() {
        if (watch == null) {
            follow(input.classicLayout());
        }
        settings.engine().health().watch(scope, health::problem);
        Instruments.observe(scope, input.name(), settings.subscription(), () -> whole, health::held);
        CompletableFuture<?> known = watch == null ? completedFuture(true) : watch.start();
        failStartWith(known.thenComposeAsync(first -> requireFit(), serial)
                .thenCompose(fit -> TopicSchemas.of(scope, settings.schema(), input.name()))
                .thenAcceptAsync(
                        prepared -> {
                            schema = prepared;
                            starts = new Starts(settings, start, input, layout, this::access);
                            follow(whole);
                        },
                        serial));
        return started;
    }

    /** Leaves the controller last, so that the next owners find the segments free. The future never fails. */
    CompletableFuture<?> close() {
        if (starts != null) {
            segments.all().forEach(starts::lost);
        }
        on(new Event.Closed());
        serial.unlocked(scope::close);
        Assignments joined = session;
        CompletableFuture<?> left = segments.whenDetached()
                .thenCompose(detached ->
                        joined == null ? completedFuture(true) : joined.close().thenApply(closed -> true));
        return Futures.settled(List.of(left, idleSessions.hold(0)));
    }

    /** Returns the segments that the application has asked for. Any thread may call it. */
    Layout layout() {
        return layout;
    }

    /** A sealed segment's consumer is away for a while after each seek of another consumer. Any thread may call it. */
    boolean isConnected() {
        return !isRefused && segments.all().stream().allMatch(segment -> segment.isConnected() || segment.isSealed());
    }

    Collection<SegmentConsumer<T>> readable() {
        return readable.values();
    }

    boolean isSettled(long id) {
        return (input.only() == null || input.only().contains(id)) && plan.isSettled(id);
    }

    boolean holdsBack() {
        return plan.holdsBack();
    }

    boolean hasEnded() {
        return plan.hasEnded();
    }

    /** Returns what the registry knows the subscription as, or null if that needs no registration. Any thread may call it. */
    Registry.@Nullable Target registration() {
        return settings.isDurable() && whole.isScalable() ? target() : null;
    }

    /** Returns where a reader stands in each segment that it has begun. */
    Map<Long, Mark> standing() {
        Map<Long, Mark> marks = new HashMap<>();
        for (SegmentInfo each : layout.segments()) {
            SegmentConsumer<T> segment = segments.get(each.id());
            Mark mark = segment != null ? segment.standing() : starts == null ? null : starts.standing(each.id());
            if (mark != null) {
                marks.put(Math.max(0, each.id()), mark);
            }
        }
        return marks;
    }

    /** Any thread may call it. */
    Access access(SegmentInfo segment) {
        return spec(segment).access();
    }

    private Registry.Target target() {
        return new Registry.Target(scope, TopicNames.scalable(input.name()), whole, settings.subscription());
    }

    private AttachSpec<T> spec(SegmentInfo segment) {
        Map<Long, List<Range>> known = assigned;
        List<Range> buckets = known == null ? List.of() : known.getOrDefault(segment.id(), List.of());
        return new AttachSpec<>(
                settings,
                scope,
                input,
                segment,
                Start.EARLIEST,
                buckets,
                layout.segments().size(),
                names);
    }

    /** Catches up with the broker's layout, and starts a step under the lock once all its segments are attached. Needs no lock. */
    <R> CompletableFuture<R> whenAttached(Supplier<CompletableFuture<R>> step) {
        CompletableFuture<R> result = scope.bind(new CompletableFuture<>());
        Runnable run = () -> Futures.relay(FutureUtil.supplySafely(step), result);
        Runnable giveUp = () -> {
            if (awaitingAttach.remove(run)) {
                result.completeExceptionally(new PulsarClientException.TimeoutException(
                        "The " + this + " could not attach to all of its segments within the operation timeout."));
            }
        };
        var unused = refresh()
                .whenCompleteAsync(
                        (fresh, failure) -> {
                            if (failure != null) {
                                result.completeExceptionally(failure);
                                return;
                            }
                            awaitingAttach.add(run);
                            Future<?> timer = serial.after(scope.operationTimeoutMillis(), giveUp);
                            var unusedCancel = result.whenComplete((done, other) -> timer.cancel(false));
                            dispatch();
                        },
                        serial);
        return result;
    }

    /** Moves every segment, which must all be attached, to an id or a time. */
    CompletableFuture<Boolean> seek(Object target) {
        Function<SegmentInfo, ?> targets = target instanceof MessageId id
                ? MessageAddress.onEachSegment(Start.EARLIEST.at(id), input, layout)
                : segment -> target;
        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        seek = new Seek(targets, ended);

        core.receives.dropStaged(message -> segments.contains(message.source));
        on(new Event.SeekRequested());
        return ended;
    }

    /** Stops the plan, and completes once no registration is on its way. */
    CompletableFuture<Boolean> freeze() {
        on(new Event.Frozen(true));
        return Futures.settled(List.of(registering));
    }

    void thaw() {
        on(new Event.Frozen(false));
    }

    void redeliverAll() {

        segments.all().forEach(this::rewind);
        dispatch();
    }

    void fetchingChanged() {
        readable.values().forEach(this::letFetch);
    }

    private void on(Event event) {
        events.add(() -> event);
        dispatch();
    }

    private void report(SegmentConsumer<T> segment) {
        events.add(() -> segments.contains(segment)
                ? new Event.Progressed(segment.id(), segment.progress(core.mayFetch()))
                : null);
    }

    private void dispatch() {
        if (isDispatching) {
            return;
        }
        isDispatching = true;
        try {
            while (!events.isEmpty() || (!awaitingAttach.isEmpty() && plan.isAttached())) {
                if (events.isEmpty()) {
                    awaitingAttach.remove().run();
                    continue;
                }
                Event event = events.remove().get();
                if (event != null) {
                    plan.on(event).forEach(this::carryOut);
                }
            }
        } finally {
            isDispatching = false;
        }
        Throwable refusal = plan.refusal();
        isRefused = refusal != null;
        health.update(refusal, plan.holdsBack(), segments.all());
        core.readableChanged();
    }

    private void carryOut(Command command) {
        if (command instanceof Command.Read c) {
            readable.put(c.segment(), consumer(c.segment()));
            letFetch(consumer(c.segment()));
        } else if (command instanceof Command.Hold c) {
            requireNonNull(readable.remove(c.segment())).pause();
        } else if (command instanceof Command.FindCursor c) {
            failStartWith(hasCursor(info(c.segment()))
                    .thenAcceptAsync(isFound -> on(new Event.CursorFound(isFound)), serial));
        } else if (command instanceof Command.Attach c) {
            attach(spec(info(c.segment())), c.from());
        } else if (command instanceof Command.Detach c) {
            segments.detach(c.segment());
        } else if (command instanceof Command.MarkSealed c) {
            consumer(c.segment()).markSealed();
        } else if (command instanceof Command.Recheck c) {
            consumer(c.segment()).recheck();
            report(consumer(c.segment()));
        } else if (command instanceof Command.FindEnd c) {
            var unused = consumer(c.segment()).findEnd();
        } else if (command instanceof Command.ReportAcks c) {
            consumer(c.segment()).acks.reportWhenAcknowledged();
            report(consumer(c.segment()));
        } else if (command instanceof Command.Rewind c) {
            if (!c.onlyIfOpen() || consumer(c.segment()).acks.awaitsAcks()) {
                rewind(consumer(c.segment()));
            }
        } else if (command instanceof Command.DropTornChunks c) {
            consumer(c.segment()).dropTornChunks();
        } else if (command instanceof Command.MakeSurvey c) {
            survey(consumer(c.segment()), c.findsDelayed());
        } else if (command instanceof Command.MarkReleased c) {
            consumer(c.segment()).markReleased(c.backlog(), c.connection());
        } else if (command instanceof Command.CountConsumers) {
            countConsumers();
        } else if (command instanceof Command.HoldSessions c) {
            Notices.buckets(this, c.count());
            var unused = idleSessions.hold(c.count());
        } else if (command instanceof Command.Move c) {
            move(c.segment());
        } else if (command instanceof Command.SeekEnded c) {
            Futures.end(requireNonNull(seek).ended, c.failure());
        } else if (command instanceof Command.Register) {
            register();
        } else if (command instanceof Command.Join) {
            join();
        } else if (command instanceof Command.DoubtLayout && watch != null) {
            watch.doubt();
        } else if (command instanceof Command.StartTimer c) {
            startTimer(c.timer(), c.millis());
        } else if (command instanceof Command.StopTimer c) {
            stopTimer(c.timer());
        } else if (command instanceof Command.Tell c) {
            Notices.tell(this, c);
        } else if (command instanceof Command.Started c) {
            Futures.end(started, c.failure());
        }
    }

    private void follow(Layout next) {
        whole = next;
        layout = input.select(next);
        if (starts != null) {
            starts.forgetAllBut(layout);
            surveyors.keySet().removeIf(id -> layout.segment(id) == null);
            segments.all().stream()
                    .filter(segment -> layout.segment(segment.id()) == null)
                    .forEach(this::report);
            on(new Event.LayoutChanged(layout, next.isScalable()));
        }
    }

    private CompletableFuture<Boolean> requireFit() {
        Set<Long> only = input.only();
        if (only != null && layout.segments().size() < only.size()) {
            throw new CompletionException(
                    new TopicDoesNotExistException("'" + input.name() + "' lacks one of the segments " + only
                            + ": V5ClientAdapter.segments lists those that the broker still has."));
        }
        if (settings.isStream(input) && !layout.isScalable()) {
            throw new CompletionException(new InvalidConfigurationException(
                    "With ClientApi.V5 and stream subscriptions, only a Shared subscription can read the classic topic '"
                            + input.name()
                            + "': use Shared, migrate the topic, or build the adapter with no ClientApi."));
        }
        if (whole.isScalable() && Boolean.TRUE.equals(settings.conf().getReplicateSubscriptionState())) {
            throw new CompletionException(
                    new InvalidConfigurationException(
                            "Cannot subscribe to '" + input.name()
                                    + "' with replicateSubscriptionState, because the broker does not replicate scalable topics: leave it unset, or use a classic topic."));
        }
        return whole.isScalable() && settings.conf().isReadCompacted() && !input.isRetry()
                ? Compaction.requireKept(settings.engine().registry(), target())
                : completedFuture(true);
    }

    private void attach(AttachSpec<T> spec, Command.From from) {
        Supplier<CompletableFuture<Start>> at = requireNonNull(starts).of(spec.segment(), from);
        segments.attach(
                spec,
                started.isDone() && watch != null
                        ? watch.confirm(spec.segment()).thenCompose(listed -> at.get())
                        : at.get());
    }

    /** It probes only if it cannot ask the admin API, since Pulsar logs an error for a probe that finds a cursor. */
    private CompletableFuture<Boolean> hasCursor(SegmentInfo segment) {
        Access access = access(segment);
        return settings.engine()
                .registry()
                .inquiries()
                .segment(target(), segment.id())
                .thenApply(stats -> stats.subscriptions.containsKey(settings.subscription()))
                .exceptionallyCompose(failure -> Probe.hasCursor(access));
    }

    private void letFetch(SegmentConsumer<T> segment) {
        if (core.mayFetch() && !settings.hasZeroQueue()) {
            segment.resume();
        } else {
            segment.pause();
        }
    }

    private void rewind(SegmentConsumer<T> segment) {
        segment.rewind();
        report(segment);
    }

    private void move(long id) {
        SegmentConsumer<T> segment = segments.get(id);
        if (segment == null) {
            on(new Event.Moved(
                    id,
                    new PulsarClientException.NotConnectedException("The " + this + " has lost segment " + id + ".")));
            return;
        }
        var unused = segment.seekTo(requireNonNull(seek).targets.apply(info(id)))
                .whenCompleteAsync(
                        (done, failure) -> {
                            report(segment);
                            on(new Event.Moved(id, failure == null ? null : segment.spec.named(failure)));
                        },
                        serial);
    }

    private void register() {
        Registry.Kind kind =
                settings.type(input) == SubscriptionType.Shared ? Registry.Kind.QUEUE : Registry.Kind.STREAM;
        CompletableFuture<?> known = started.isDone() ? refresh() : completedFuture(true);
        registering = known.thenComposeAsync(
                fresh -> settings.engine().registry().register(requireNonNull(registration()), kind), serial);
        var unused = registering.whenCompleteAsync(
                (done, failure) -> on(new Event.Registered(failure == null ? null : Futures.causeOf(failure))), serial);
    }

    private void join() {
        if (session != null) {
            session.renew();
            return;
        }
        // The controller takes a known name for a reconnect, so two consumers of one name would displace each other.
        String name = settings.conf().getConsumerName() + "-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextInt());
        session = session(name, next -> serial.execute(() -> assign(next)));
        failStartWith(session.start());
    }

    private Assignments session(String name, java.util.function.Consumer<Map<Long, List<Range>>> listener) {
        return new Assignments(settings, scope, input.name(), name, () -> layout.controller(), listener);
    }

    private void survey(SegmentConsumer<T> segment, boolean findsDelayed) {
        var unused = surveyors
                .computeIfAbsent(segment.id(), id -> new Surveyor())
                .survey(segment, target(), findsDelayed)
                .whenCompleteAsync(
                        (survey, failure) -> {
                            report(segment);
                            on(
                                    failure == null
                                            ? new Event.Surveyed(segment.id(), survey)
                                            : new Event.SurveyFailed(segment.id(), segment.spec.named(failure)));
                        },
                        serial);
    }

    /** If that fails, the next renewal counts again. */
    private void countConsumers() {
        var unused = settings.engine()
                .registry()
                .consumers(target())
                .thenAcceptAsync(
                        counts -> counts.ifPresent(bySegment ->
                                on(new Event.Counted(bySegment.values().stream().reduce(0, Math::max)))),
                        serial);
    }

    private void assign(Map<Long, List<Range>> next) {
        if (assigned == null || !next.keySet().equals(assigned.keySet())) {
            Notices.assigned(this, next.keySet());
        }
        assigned = next;
        on(new Event.Assigned(next.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey,
                        segment -> AttachSpec.isSoleReceiver(settings, input, segment.getValue())))));
    }

    private void startTimer(Timer timer, long millis) {
        stopTimer(timer);
        timers.put(timer, serial.after(millis, () -> {
            SegmentConsumer<T> segment = segments.get(timer.segment());
            if (segment != null) {
                report(segment);
            }
            timers.remove(timer);
            // The report may start the timer anew.
            events.add(() -> timers.containsKey(timer) ? null : new Event.TimerFired(timer));
            dispatch();
        }));
    }

    private void stopTimer(Timer timer) {
        Future<?> running = timers.remove(timer);
        if (running != null) {
            running.cancel(false);
        }
    }

    private void failStartWith(CompletableFuture<?> step) {
        var unused = step.whenComplete((done, failure) -> {
            if (failure != null) {
                started.completeExceptionally(Futures.causeOf(failure));
            }
        });
    }

    private CompletableFuture<?> refresh() {
        return watch == null ? completedFuture(true) : scope.retry(watch::refresh);
    }

    private SegmentInfo info(long id) {
        return requireNonNull(layout.segment(id));
    }

    private SegmentConsumer<T> consumer(long id) {
        return requireNonNull(segments.get(id));
    }

    @Override
    public String toString() {
        return (settings.isDurable()
                        ? "consumer of subscription '" + settings.subscription() + "' on '"
                        : "reader of '")
                + input.name() + "'";
    }

    /** Takes the calls of Pulsar's threads, and posts them to the consumer's. */
    private final class Callbacks implements SegmentConsumer.Listener<T>, LayoutWatch.Listener {
        private final Set<SegmentConsumer<T>> toReport = ConcurrentHashMap.newKeySet();

        @Override
        public void changed(Layout next, boolean isOtherTopic) {
            serial.execute(() -> {
                if (isOtherTopic) {
                    Notices.otherTopic(TopicDriver.this);
                    core.inputs.restart(TopicDriver.this);
                } else if (starts != null && next.isScalable() && !whole.isScalable() && settings.isOrdered(input)) {
                    migration.hold(
                            next,
                            layout.segments().stream()
                                    .map(TopicDriver.this::access)
                                    .toList());
                } else {
                    follow(next);
                }
            });
        }

        @Override
        public void missing() {
            Notices.topicMissing(TopicDriver.this);
        }

        @Override
        public void messagesArrived() {
            core.receives.wake();
        }

        @Override
        public void progressed(SegmentConsumer<T> segment) {
            if (toReport.add(segment)) {
                serial.execute(() -> {
                    toReport.remove(segment);
                    report(segment);
                    dispatch();
                });
            }
        }

        @Override
        public void endSignalled(SegmentConsumer<T> segment) {
            serial.execute(() -> on(new Event.EndSignalled(segment.id())));
        }

        @Override
        public void rewound(SegmentConsumer<T> segment) {
            serial.execute(() -> {
                report(segment);
                on(new Event.Rewound(segment.id()));
            });
        }

        @Override
        public void lost(SegmentConsumer<T> segment, Throwable cause) {
            serial.execute(() -> {
                if (segments.contains(segment)) {
                    requireNonNull(starts).lost(segment);
                    segments.lost(segment, cause);
                }
            });
        }

        @Override
        public CompletableFuture<?> confirm(SegmentInfo segment) {
            return watch == null ? completedFuture(true) : watch.confirmReconnect(segment);
        }
    }
}
