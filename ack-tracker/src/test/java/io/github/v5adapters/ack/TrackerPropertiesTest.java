package io.github.v5adapters.ack;

import static io.github.v5adapters.ack.ListModel.Outcome.COMPLETED;
import static io.github.v5adapters.ack.ListModel.Outcome.FAILED;
import static io.github.v5adapters.ack.Steps.plainStep;
import static io.github.v5adapters.ack.Steps.step;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.state.ActionChain;
import net.jqwik.api.state.ActionChainArbitrary;

/** The tracker's promises, checked after each step of arbitrary histories. The gate's is in its own class. */
class TrackerPropertiesTest {

    @Property(seed = "1")
    void ackCoversOnlyCompletedRecords(@ForAll("histories") ActionChain<Rig> history) {
        assertThat(history.run().acks).allMatch(ack -> ack.covered().stream().allMatch(COMPLETED::equals));
    }

    @Property(seed = "2")
    void acksAdvanceStrictlyInTrackOrderWithinALane(@ForAll("histories") ActionChain<Rig> history) {
        Map<Integer, Integer> last = new HashMap<>();
        for (Rig.Ack ack : history.run().acks) {
            assertThat(ack.id().index())
                    .isGreaterThan(last.getOrDefault(ack.id().lane(), -1));
            last.put(ack.id().lane(), ack.id().index());
        }
    }

    @Property(seed = "3")
    void lastAckAtRestEndsTheLongestCompletedPrefix(@ForAll("histories") ActionChain<Rig> history) {
        checkAtRest(history, rig -> assertThat(rig.lastAcks()).isEqualTo(rig.model.prefixEnds()));
    }

    @Property(seed = "4")
    void acksOfALaneNeverNest(@ForAll("histories") ActionChain<Rig> history) {
        assertThat(history.run().acks).noneMatch(Rig.Ack::nested);
    }

    @Property(seed = "5")
    void repeatingAnOutcomeChangesNothing(@ForAll("withRepeats") ActionChain<Twins> history) {
        history.withInvariant(twins -> {
                    twins.assertSamePosition();
                    assertThat(twins.variant.acks).hasSameSizeAs(twins.plain.acks);
                })
                .run();
    }

    @Property(seed = "6")
    void inFlightIsExactAtRestAndNeverAboveTheBound(@ForAll("histories") ActionChain<Rig> history) {
        checkAtRest(
                history.withInvariant(rig -> assertThat(rig.tracker.inFlight()).isBetween(0, rig.options.bound())),
                rig -> assertThat(rig.tracker.inFlight()).isEqualTo(rig.model.outsidePrefixes()));
    }

    @Property(seed = "7")
    void nothingAtOrPastAFailureIsAckedAndOnlyTheFirstIsFatal(@ForAll("histories") ActionChain<Rig> history) {
        Rig end = history.withInvariant(rig -> assertThat(rig.fatals).isEqualTo(rig.model.fatals()))
                .run();
        assertThat(end.acks).noneMatch(Rig.Ack::pastBrokenAck);
        assertThat(end.acks).noneMatch(ack -> end.model.coveredBy(ack.id()).contains(FAILED));
    }

    @Property(seed = "8")
    void completeThroughEqualsCompletingEachPredecessor(@ForAll("spelledOut") ActionChain<Twins> history) {
        history.withInvariant(Twins::assertSamePosition).run();
    }

    @Property(seed = "9")
    void noAckFollowsClose(@ForAll("histories") ActionChain<Rig> history) {
        Rig end = history.run();
        end.close();
        end.pick(0, end::completeThrough);
        end.runTasks();
        assertThat(end.acks).noneMatch(Rig.Ack::afterClose);
        assertThat(end.lastAcks()).isEqualTo(end.model.prefixEnds());
    }

    @Provide
    Arbitrary<ActionChain<Rig>> histories() {
        return Steps.chains(
                Rig::new,
                chain -> chain.withAction(60, step("track", Rig::track))
                        .withAction(50, step("complete", (rig, n) -> rig.pick(n, rig::complete)))
                        .withAction(10, step("completeThrough", (rig, n) -> rig.pick(n, rig::completeThrough)))
                        .withAction(20, plainStep("run a task", Rig::runOneTask))
                        .withAction(8, step("complete in an ack", (rig, n) -> inAck(rig, n, rig::complete)))
                        .withAction(
                                3, step("completeThrough in an ack", (rig, n) -> inAck(rig, n, rig::completeThrough)))
                        .withAction(3, step("track in an ack", (rig, n) -> rig.duringNextAck(() -> rig.track(n))))
                        .withAction(3, step("fail", (rig, n) -> rig.pick(n, rig::fail)))
                        .withAction(1, plainStep("throw in an ack", Rig::breakNextAck))
                        .withAction(1, plainStep("close", Rig::close)));
    }

    /** The variant follows each outcome with a second and a third. */
    @Provide
    Arbitrary<ActionChain<Twins>> withRepeats() {
        return Steps.chains(
                Twins::new,
                chain -> common(chain)
                        .withAction(
                                20,
                                step(
                                        "complete, repeat",
                                        (twins, n) -> twins.differ(n, Rig::complete, (rig, i) -> {
                                            rig.complete(i);
                                            rig.fail(i);
                                            rig.complete(i);
                                        })))
                        .withAction(
                                5,
                                step(
                                        "through, repeat",
                                        (twins, n) -> twins.differ(n, Rig::completeThrough, (rig, i) -> {
                                            rig.completeThrough(i);
                                            rig.completeThrough(i);
                                            rig.fail(i);
                                        })))
                        .withAction(
                                1,
                                step(
                                        "fail, repeat",
                                        (twins, n) -> twins.differ(n, Rig::fail, (rig, i) -> {
                                            rig.fail(i);
                                            rig.complete(i);
                                            rig.fail(i);
                                        }))));
    }

    /** The variant completes records one by one where the other calls completeThrough. */
    @Provide
    Arbitrary<ActionChain<Twins>> spelledOut() {
        BiConsumer<Rig, Integer> oneByOne =
                (rig, last) -> IntStream.rangeClosed(0, last).forEach(rig::complete);
        return Steps.chains(
                Twins::new,
                chain -> common(chain)
                        .withAction(
                                10, step("through", (twins, n) -> twins.differ(n, Rig::completeThrough, oneByOne))));
    }

    private static ActionChainArbitrary<Twins> common(ActionChainArbitrary<Twins> chain) {
        return chain.withAction(40, step("track", (twins, n) -> {
                    twins.plain.track(n);
                    twins.variant.track(n);
                }))
                .withAction(10, step("complete", (twins, n) -> twins.differ(n, Rig::complete, Rig::complete)))
                .withAction(1, step("fail", (twins, n) -> twins.differ(n, Rig::fail, Rig::fail)));
    }

    private static void inAck(Rig rig, int back, Consumer<Integer> outcome) {
        rig.duringNextAck(() -> rig.pick(back, outcome));
    }

    private static void checkAtRest(ActionChain<Rig> history, Consumer<Rig> check) {
        Rig end = history.withInvariant(rig -> {
                    if (rig.isAtRest()) {
                        check.accept(rig);
                    }
                })
                .run();
        end.runTasks();
        check.accept(end);
    }

    /** Two trackers that are given calls which should amount to the same. */
    record Twins(Rig plain, Rig variant) {
        Twins(Rig.Options options) {
            this(new Rig(options), new Rig(options));
        }

        void differ(int back, BiConsumer<Rig, Integer> onPlain, BiConsumer<Rig, Integer> onVariant) {
            plain.pick(back, index -> onPlain.accept(plain, index));
            variant.pick(back, index -> onVariant.accept(variant, index));
            plain.runTasks();
            variant.runTasks();
        }

        void assertSamePosition() {
            assertThat(variant.lastAcks()).isEqualTo(plain.lastAcks()).isEqualTo(plain.model.prefixEnds());
            assertThat(variant.tracker.inFlight()).isEqualTo(plain.tracker.inFlight());
            assertThat(variant.fatals).hasSameSizeAs(plain.fatals);
        }
    }
}
