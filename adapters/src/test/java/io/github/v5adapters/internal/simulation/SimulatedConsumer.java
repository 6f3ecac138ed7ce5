package io.github.v5adapters.internal.simulation;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.internal.consume.plan.Command;
import io.github.v5adapters.internal.consume.plan.Event;
import io.github.v5adapters.internal.consume.plan.Refusal;
import io.github.v5adapters.internal.consume.plan.Rules;
import io.github.v5adapters.internal.consume.plan.Timer;
import io.github.v5adapters.internal.consume.plan.TopicPlan;
import io.github.v5adapters.internal.layout.Layout;
import io.github.v5adapters.internal.layout.LayoutWatch;
import io.github.v5adapters.internal.layout.SegmentInfo;
import io.github.v5adapters.internal.plumbing.Backoff;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Drives a {@link TopicPlan} as {@code TopicDriver} does. */
final class SimulatedConsumer implements LayoutWatch.Listener {
    final Clock clock;
    final boolean startsAtLatest;
    final SimulatedApplication application;
    final NavigableMap<Long, SimulatedSegment> attached = new TreeMap<>();
    final NavigableMap<Long, SimulatedSegment> readable = new TreeMap<>();
    boolean hasStarted;
    boolean isSeeking;

    private final String name;
    private final Simulation world;
    private final TopicPlan plan;
    private final SimulatedWatch watch;
    private final Executor wire;
    private final java.util.function.Consumer<Map<Long, Boolean>> session;
    private final Queue<Supplier<@Nullable Event>> events = new ArrayDeque<>();
    private final Map<Long, SimulatedSegment> attaching = new HashMap<>();
    private final Map<Long, Integer> resumePoints = new HashMap<>();
    private final Map<Timer, Object> timers = new HashMap<>();
    private Layout layout = new Layout(-1, List.of(), null);
    private boolean isDispatching;
    private boolean isClosed;

    SimulatedConsumer(Simulation world, String name, boolean startsAtLatest) {
        this.world = world;
        this.name = name;
        this.startsAtLatest = startsAtLatest;
        History history = world.history;
        clock = world.clock;
        wire = clock.wire();
        application = new SimulatedApplication(world, this);
        plan = new TopicPlan(new Rules(
                history.isDurable(),
                history.isOrdered(),
                history.mode() == History.Mode.STREAM,
                history.mode() == History.Mode.KEY_SHARED,
                false,
                startsAtLatest,
                new Backoff(100, 60_000),
                30_000));
        session = segments -> wire.execute(() -> on(new Event.Assigned(segments)));
        watch = new SimulatedWatch(clock, world.broker, this);
        watch.refresh(first -> {});
    }

    /** After a crash, the controller keeps the session for a while. */
    void close(boolean isCrash) {
        if (isClosed) {
            return;
        }
        clock.tell(this, isCrash ? "crashes" : "closes");
        isClosed = true;
        world.consumers.remove(this);
        on(new Event.Closed());
        watch.close();
        clock.after(isCrash ? Controller.GRACE_MILLIS : 100, () -> {
            world.broker.controller.leave(session);
            Invariants.require(
                    timers.isEmpty() && attached.isEmpty() && attaching.isEmpty(),
                    "close leaves no timer and no segment's consumer",
                    List.of(this, timers.keySet(), attached.keySet(), attaching.keySet()));
        });
    }

    void seekToEarliest() {
        if (plan.isAttached()) {
            clock.tell(this, "seeks to earliest");
            world.invariants.disturbed();
            world.seekStarts();
            isSeeking = true;

            on(new Event.SeekRequested());
        }
    }

    boolean isAttached() {
        return plan.isAttached() && plan.refusal() == null;
    }

    void post(Event event) {
        clock.after(clock.draw(3), () -> on(event));
    }

    void progressed(SimulatedSegment segment) {
        clock.after(clock.draw(3), () -> {
            report(segment);
            dispatch();
        });
    }

    void messagesArrived() {
        application.wake();
    }

    void lost(SimulatedSegment segment) {
        if (attached.remove(segment.info.id(), segment)) {
            resumePoints.put(segment.info.id(), segment.lastTaken);
            on(refused(segment.info.id(), Refusal.NOT_FOUND));
        }
    }

    void confirmReconnect(SegmentInfo segment, java.util.function.Consumer<Boolean> then) {
        watch.doubt();
        watch.confirm(segment, then);
    }

    @Override
    public void changed(Layout next, boolean isOtherTopic) {
        if (isOtherTopic) {
            close(false);
            world.join(false);
            return;
        }
        layout = next;
        attached.values().stream()
                .filter(segment -> next.segment(segment.info.id()) == null)
                .forEach(this::report);
        on(new Event.LayoutChanged(next, true));
    }

    @Override
    public void missing() {
        clock.tell(this, "finds the topic missing");
    }

    private void on(Event event) {
        events.add(() -> event);
        dispatch();
    }

    private void report(SimulatedSegment segment) {
        events.add(() -> segment.equals(attached.get(segment.info.id()))
                ? new Event.Progressed(segment.info.id(), segment.progress())
                : null);
    }

    private void dispatch() {
        if (!isDispatching) {
            isDispatching = true;
            while (!events.isEmpty()) {
                Event event = events.remove().get();
                if (event != null) {
                    plan.on(event).forEach(this::carryOut);
                }
            }
            isDispatching = false;
            application.wake();
        }
    }

    private void carryOut(Command command) {
        if (!(command instanceof Command.StartTimer || command instanceof Command.StopTimer)) {
            clock.tell(this, "does", command);
        }
        if (command instanceof Command.Read c) {
            readable.put(c.segment(), consumer(c.segment()));
            consumer(c.segment()).setFetching(true);
        } else if (command instanceof Command.Hold c) {
            requireNonNull(readable.remove(c.segment())).setFetching(false);
        } else if (command instanceof Command.FindCursor c) {
            SegmentInfo info = requireNonNull(layout.segment(c.segment()));
            wire.execute(() -> {
                BrokerModel.Segment segment = world.broker.find(info);
                boolean isFound = segment != null && segment.durable != null;
                wire.execute(() -> on(new Event.CursorFound(isFound)));
            });
        } else if (command instanceof Command.Attach c) {
            attach(requireNonNull(layout.segment(c.segment())), c.from());
        } else if (command instanceof Command.Detach c) {
            SimulatedSegment segment =
                    requireNonNull((attaching.containsKey(c.segment()) ? attaching : attached).remove(c.segment()));
            segment.close(() -> on(new Event.Detached(c.segment())));
        } else if (command instanceof Command.MarkSealed c) {
            consumer(c.segment()).markSealed();
        } else if (command instanceof Command.Recheck c) {
            consumer(c.segment()).recheck();
            report(consumer(c.segment()));
        } else if (command instanceof Command.FindEnd c) {
            consumer(c.segment()).findEnd();
        } else if (command instanceof Command.ReportAcks c) {
            consumer(c.segment()).reportsAcks = true;
            report(consumer(c.segment()));
        } else if (command instanceof Command.Rewind c
                && (!c.onlyIfOpen() || consumer(c.segment()).open.awaitsAcks())) {
            consumer(c.segment()).rewind();
            report(consumer(c.segment()));
        } else if (command instanceof Command.MakeSurvey c) {
            SimulatedSegment segment = consumer(c.segment());
            segment.survey(c.findsDelayed(), survey -> {
                report(segment);
                on(new Event.Surveyed(c.segment(), survey));
            });
        } else if (command instanceof Command.MarkReleased c) {
            consumer(c.segment()).markReleased(c.backlog(), c.connection());
        } else if (command instanceof Command.Move c) {
            move(c.segment());
        } else if (command instanceof Command.SeekEnded) {
            isSeeking = false;
        } else if (command instanceof Command.Register) {
            Layout seen = layout;
            wire.execute(() -> {
                boolean isDone = world.broker.register(seen);
                wire.execute(() -> on(new Event.Registered(isDone ? null : new Fault("the admin API failed"))));
            });
        } else if (command instanceof Command.Join) {
            wire.execute(() -> world.broker.controller.join(session));
        } else if (command instanceof Command.DoubtLayout) {
            watch.doubt();
        } else if (command instanceof Command.StartTimer c) {
            startTimer(c.timer(), c.millis());
        } else if (command instanceof Command.StopTimer c) {
            timers.remove(c.timer());
        } else if (command instanceof Command.Started c) {
            started(c.failure() == null);
        }
    }

    private void started(boolean hasSucceeded) {
        hasStarted = hasSucceeded;
        if (!hasSucceeded) {
            clock.after(0, () -> close(false));
        } else if (world.broker.exists() && world.broker.layout().isOfSameTopicAs(layout)) {
            Invariants.require(
                    !world.history.isDurable() || world.broker.isRegistered || !world.invariants.isUndisturbed(),
                    "a subscribe succeeds only once it is registered",
                    this);
            world.invariants.subscribed();
        }
    }

    private void attach(SegmentInfo info, Command.From from) {
        long id = info.id();
        SimulatedSegment segment = new SimulatedSegment(
                this, world, info, world.history.isDurable() ? -1 : resumePoints.getOrDefault(id, -1));
        attaching.put(id, segment);
        java.util.function.Consumer<@Nullable Refusal> answered = refusal -> {
            if (attaching.remove(id, segment)) {
                if (refusal == null) {
                    attached.put(id, segment);
                }
                on(refusal == null ? new Event.Attached(id, world.history.hasSoleReceivers()) : refused(id, refusal));
            }
        };
        if (!hasStarted) {
            segment.attach(from, answered);
            return;
        }
        watch.confirm(info, isListed -> {
            if (isListed) {
                segment.attach(from, answered);
            } else {
                answered.accept(Refusal.TRANSIENT);
            }
        });
    }

    private Event refused(long id, Refusal refusal) {
        clock.tell(this, "is refused on segment", id, "as", refusal);
        return new Event.Refused(id, refusal, new Fault(refusal.name()));
    }

    private void move(long id) {
        SimulatedSegment segment = attached.get(id);
        if (segment == null) {
            on(new Event.Moved(id, new Fault("not connected")));
            return;
        }
        segment.seekToEarliest(isDone -> {
            report(segment);
            on(new Event.Moved(id, isDone ? null : new Fault("not connected")));
        });
    }

    private void startTimer(Timer timer, long millis) {
        Object own = new Object();
        timers.put(timer, own);
        clock.after(millis + clock.draw((int) millis / 10 + 1), () -> {
            if (timers.remove(timer, own)) {
                if (attached.containsKey(timer.segment())) {
                    report(consumer(timer.segment()));
                }
                events.add(() -> timers.containsKey(timer) ? null : new Event.TimerFired(timer));
                dispatch();
            }
        });
    }

    private SimulatedSegment consumer(long id) {
        return requireNonNull(attached.get(id));
    }

    @Override
    public String toString() {
        return name;
    }
}
