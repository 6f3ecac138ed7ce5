package io.github.v5adapters.internal.simulation;

import io.github.v5adapters.internal.consume.plan.Refusal;
import io.github.v5adapters.internal.produce.SimulatedProducer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plays one history, lets the faults stop, and then closes everything. */
final class Simulation {
    private static final int KEYS = 5;
    private static final int MAX_CONSUMERS = 3;
    private static final int SEEK_MILLIS = 3_000;
    private static final Set<History.Action> DISCONNECTS =
            Set.of(History.Action.CLOSE, History.Action.CRASH, History.Action.UNLOAD, History.Action.DROP_CONNECTION);

    /** Beyond the longest wait of any plan, which is that between two checks of a stalled segment. */
    private static final long SETTLING_MILLIS = 40 * 60_000;

    final History history;
    final Clock clock;
    final Invariants invariants;
    final BrokerModel broker;
    final List<SimulatedConsumer> consumers = new ArrayList<>();
    boolean isSettling;

    private final SimulatedProducer producer;
    private int joins;
    private long lastSeek = -SEEK_MILLIS;
    private long lastOperatorSeek = -SEEK_MILLIS;
    private long lastDisconnect = -SEEK_MILLIS;
    private boolean hasSkippedTail;

    private Simulation(History history, @Nullable List<String> story) {
        this.history = history;
        clock = new Clock(history.seed(), story);
        invariants = new Invariants(history);
        broker = new BrokerModel(clock, history, invariants);
        producer = new SimulatedProducer(clock, broker, invariants);
    }

    /** Fails with the history's story if it breaks a promise. */
    static void check(History history) {
        try {
            new Simulation(history, null).run();
        } catch (AssertionError | RuntimeException first) {
            List<String> story = new ArrayList<>();
            try {
                new Simulation(history, story).run();
            } catch (AssertionError | RuntimeException again) {
                throw new AssertionError(
                        again + ", with " + history.mode() + " consumers:\n" + String.join("\n", story), again);
            }
            throw new AssertionError("The history does not repeat itself", first);
        }
    }

    void join(boolean mayStartAtLatest) {
        if (clock.now() - lastSeek < SEEK_MILLIS) {
            invariants.expectReplay(false); // it cannot know that a seek is half done
        }
        // Shared consumers cannot rewind a cursor while another stays on it.
        boolean isAlone = !history.isDurable() || (hasSkippedTail && !history.isOrdered());
        if (consumers.size() < (isAlone ? 1 : MAX_CONSUMERS)) {
            String name = "Consumer " + ++joins;
            clock.tell(name, "subscribes");
            consumers.add(new SimulatedConsumer(
                    this, name, mayStartAtLatest && history.startsAtLatest() && history.isDurable()));
        }
    }

    /** The moves of an earlier seek can outlive its consumer. */
    void seekStarts() {
        invariants.expectReplay(clock.now() - lastSeek >= SEEK_MILLIS
                && consumers.stream()
                        .allMatch(consumer -> consumer.isAttached()
                                && consumer.attached.size() == broker.segments().size()
                                && consumer.attached.values().stream().allMatch(SimulatedSegment::isSteady)));
        lastSeek = clock.now();
    }

    private void run() {
        for (History.Step step : history.steps()) {
            clock.reseed(step.pick());
            act(step.action(), step.pick());
            clock.pass(step.millis());
            requireBoundedFetching();
        }
        settle();
        List.copyOf(consumers).forEach(consumer -> consumer.close(false));
        producer.close();
        clock.pass(Controller.GRACE_MILLIS + 1);
        Invariants.require(
                broker.controller.sessions.isEmpty()
                        && cursors()
                                .allMatch(cursor -> cursor.attachments.isEmpty()
                                        && cursor.failed.isEmpty()
                                        && cursor.released.isEmpty()),
                "close leaves no session and no consumer on the broker",
                history.mode());
    }

    private void act(History.Action action, int pick) {
        Optional<SimulatedConsumer> consumer =
                consumers.stream().skip(pick % Math.max(1, consumers.size())).findFirst();
        if (DISCONNECTS.contains(action)) {
            lastDisconnect = clock.now();
        }
        switch (action) {
            case WAIT -> {}
            case SEND ->
                IntStream.rangeClosed(0, pick % 6).forEach(more -> producer.send((pick + more * (pick % 2)) % KEYS));
            case SEND_FAILING, SEND_DELAYED -> {
                boolean isDelayed = action == History.Action.SEND_DELAYED && history.mode() == History.Mode.KEY_SHARED;
                invariants.nextFate = isDelayed
                        ? Sent.Fate.DELAYED
                        : history.releasesSegments() ? Sent.Fate.ALWAYS_FAILS : Sent.Fate.ORDINARY;
                producer.send(pick % KEYS);
            }
            case TAKE ->
                consumer.ifPresent(picked ->
                        IntStream.rangeClosed(0, pick % 4).forEach(more -> picked.application.take(pick + more)));
            case FINISH -> consumer.ifPresent(picked -> picked.application.finish(pick / 3));
            case NACK -> consumer.ifPresent(picked -> picked.application.fail(pick / 3));
            case JOIN -> join(true);
            case CLOSE -> consumer.ifPresent(picked -> picked.close(false));
            case CRASH -> consumer.ifPresent(picked -> picked.close(true));
            case SEEK ->
                consumer.filter(picked -> history.isDurable() && history.mode() != History.Mode.STREAM)
                        .ifPresent(SimulatedConsumer::seekToEarliest);
            case OPERATOR_SEEKS -> seekAsOperator();
            case SPLIT -> broker.split(pick);
            case MERGE -> broker.merge(pick);
            case COLLECT -> broker.collect();
            case LOSE_PUSH -> broker.pushesToLose++;
            case UNLOAD -> {
                clock.tell("The namespace unloads");
                broker.unload();
            }
            case DROP_CONNECTION ->
                cursors()
                        .flatMap(cursor -> cursor.attachments.stream())
                        .skip(pick % 4)
                        .findFirst()
                        .ifPresent(attachment -> {
                            clock.tell("A consumer's connection to a segment drops");
                            invariants.disturbed();
                            attachment.disconnect();
                        });
            case REFUSE_ATTACH ->
                refuse(List.of(Refusal.TRANSIENT, Refusal.NOT_FOUND, Refusal.LASTING)
                        .get(pick % 3));
            case FAIL_ADMIN_CALL -> broker.adminCallsToFail++;
            case SKIP_TAIL ->
                cursors()
                        .filter(cursor -> cursor.segment.isSealed()
                                && (history.hasSoleReceivers() || (!history.isOrdered() && consumers.size() == 1)))
                        .skip(pick % 2)
                        .findFirst()
                        .ifPresent(cursor -> {
                            clock.tell("The broker passes over the rest of segment", cursor.segment.info.id());
                            hasSkippedTail = true;
                            invariants.disturbed();
                            cursor.skipTail();
                        });
            case DELETE_REGISTRATION -> {
                clock.tell("An operator deletes the subscription's registration");
                invariants.disturbed();
                broker.isRegistered = false;
                broker.controller.dropSessions();
            }
            case DELETE_TOPIC -> broker.delete();
            case CREATE_TOPIC -> broker.create(1 + pick % 2);
        }
        if (clock.now() - Math.min(lastOperatorSeek, lastDisconnect) < SEEK_MILLIS) {
            invariants.expectReplay(false); // nothing tells the disconnects of such a seek from others
        }
    }

    /** The admin API moves all segments at once, and each takes its own time. */
    private void seekAsOperator() {
        if (history.isDurable() && history.mode() != History.Mode.STREAM) {
            clock.tell("An operator seeks to the start");
            invariants.disturbed();
            seekStarts();
            lastOperatorSeek = clock.now();
            broker.segments().stream()
                    .map(segment -> segment.durable)
                    .filter(Objects::nonNull)
                    .forEach(cursor -> clock.after(clock.draw(500), cursor::seekToEarliest));
        }
    }

    /** A segment that the broker keeps not finding is taken for deleted, so the model has few such answers in a row. */
    private void refuse(Refusal refusal) {
        if (broker.refusals.size() < 2) {
            broker.refusals.add(refusal);
        }
    }

    private void settle() {
        clock.tell("The faults stop");
        clock.reseed(0);
        isSettling = true;
        broker.refusals.clear();
        broker.pushesToLose = 0;
        broker.adminCallsToFail = 0;
        broker.create(1);
        clock.pass(100);
        IntStream.range(0, KEYS).forEach(producer::send);
        long end = clock.now() + SETTLING_MILLIS;
        for (long pause = 500; !isSettled() && clock.now() < end; pause *= 2) {
            if (consumers.isEmpty()) {
                join(true);
            }
            consumers.forEach(consumer -> consumer.application.wake());
            clock.pass(pause);
        }
        invariants.requireSettled();
        Invariants.require(
                isSettled(),
                "every subscribe and seek ends, and the subscription is registered and has no backlog",
                consumers);
    }

    private boolean isSettled() {
        return invariants.isSettled()
                && !consumers.isEmpty()
                && consumers.stream()
                        .allMatch(consumer -> consumer.hasStarted && !consumer.isSeeking && consumer.isAttached())
                && (!history.isDurable()
                        || (broker.isRegistered
                                && broker.segments().stream()
                                        .allMatch(segment -> segment.durable != null
                                                && segment.durable.backlog(
                                                                message -> message.fate == Sent.Fate.ORDINARY)
                                                        == 0)));
    }

    /** Redeliveries and other consumers can fill the queue of a segment that had run dry, and one that is sealed late has fetched by then. */
    private void requireBoundedFetching() {
        if (!history.isOrdered() && joins == 1 && invariants.isUndisturbed()) {
            long fetching = consumers.stream()
                    .flatMap(consumer -> consumer.attached.values().stream())
                    .filter(segment -> segment.info.isSealed()
                            && segment.queue.stream().anyMatch(SimulatedSegment.Delivery::isFirst))
                    .count();
            Invariants.require(fetching <= 3, "a Shared consumer fetches from three sealed segments at most", fetching);
        }
    }

    private Stream<Cursor> cursors() {
        return broker.segments().stream().flatMap(segment -> segment.cursors.stream());
    }
}
