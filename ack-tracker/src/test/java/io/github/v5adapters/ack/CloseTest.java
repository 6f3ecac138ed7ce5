package io.github.v5adapters.ack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;

class CloseTest extends Fixture {
    private final List<Runnable> tasks = new ArrayList<>();
    private final CompletableFuture<Void> release = new CompletableFuture<>();

    @Test
    void closeMakesTheAcksThatWaitForTheExecutor() {
        StreamAckTracker<String> tracker = builder.ackExecutor(tasks::add).build();
        tracker.track("a1").complete();
        Receipt unfinished = tracker.track("a2");
        tracker.track("a3").complete();

        tracker.close();
        assertThat(acks).containsExactly("a1");

        unfinished.complete();
        tasks.forEach(Runnable::run);
        tracker.close();
        assertThat(acks).containsExactly("a1");
    }

    @Test
    void closeOutwaitsARunningAckEvenIfInterrupted() throws Exception {
        StreamAckTracker<String> tracker = builder.build();
        duringAck = id -> release.join();
        Background.run(tracker.track("a1")::complete).blocked();
        tracker.track("a2").complete();
        Background<Boolean> closer = Background.call(() -> {
                    Thread.currentThread().interrupt();
                    tracker.close();
                    acks.add("closed");
                    return Thread.interrupted();
                })
                .blocked();

        release.complete(null);

        assertThat(closer.result()).as("the interrupt is kept").isTrue();
        assertThat(acks).containsExactly("a1", "a2", "closed");
    }

    @Test
    void closeMakesAnAckThatFallsDueWhileItWaits() throws Exception {
        StreamAckTracker<String> tracker = builder.ackExecutor(tasks::add).build();
        duringAck = id -> release.join();
        tracker.track("a1").complete();
        Background.run(tasks.get(0)).blocked();
        tracker.track("a2").complete();
        Background<?> closer = Background.run(tracker::close).blocked();

        release.complete(null);
        closer.result();

        assertThat(acks).containsExactly("a1", "a2");
    }

    @Test
    void closeCutsOffARecordThatIsBeingTracked() throws Exception {
        Object slowKey = new Object() {
            @Override
            public boolean equals(Object other) {
                return this == other;
            }

            @Override
            public int hashCode() {
                release.join();
                return 0;
            }
        };
        StreamAckTracker<String> tracker = builder.lanes(id -> slowKey).build();
        Background<Receipt> tracking =
                Background.call(() -> tracker.track("a1")).blocked();
        Background<?> closer = Background.run(tracker::close).blocked();

        release.complete(null);
        closer.result();
        tracking.result().complete();

        assertThat(acks).isEmpty();
    }

    @Test
    void ackThatClosesIsTheLastOfItsLane() {
        StreamAckTracker<String> tracker = builder.build();
        Receipt first = tracker.track("a1");
        Receipt second = tracker.track("a2");
        duringAck = id -> {
            second.complete();
            tracker.close();
        };

        first.complete();

        assertThat(acks).containsExactly("a1");
        assertThat(fatals).isEmpty();
    }

    @Test
    void twoAcksMayCloseAtOnce() throws Exception {
        StreamAckTracker<String> tracker = builder.build();
        Receipt a = tracker.track("a1");
        Receipt b = tracker.track("b1");
        Phaser bothInAck = new Phaser(2);
        duringAck = id -> {
            bothInAck.arriveAndAwaitAdvance();
            tracker.close();
        };

        Background<?> other = Background.run(a::complete);
        b.complete();
        other.result();

        assertThat(acks).containsExactlyInAnyOrder("a1", "b1");
    }

    @Test
    void fatalHandlerMayClose() {
        StreamAckTracker<String> tracker = builder.ackExecutor(tasks::add).build();
        duringFatal = tracker::close;
        tracker.track("a1").complete();

        tracker.track("b1").fail(new Exception());

        assertThat(acks).containsExactly("a1");
    }

    @Test
    void ackThatThrowsDuringCloseIsReportedAndSparesOtherLanes() {
        StreamAckTracker<String> tracker = builder.ackExecutor(tasks::add).build();
        tracker.track("a1").complete();
        tracker.track("b1").complete();
        Error cause = new LinkageError();
        duringAck = id -> {
            if (id.equals("a1")) {
                throw cause;
            }
        };

        tracker.close();

        assertThat(fatals).containsExactly(cause);
        assertThat(acks).containsExactly("b1");
    }

    @Test
    void fatalHandlerThatThrowsReachesTheCallerAndDoesNotWedgeClose() {
        StreamAckTracker<String> tracker = builder.build();
        RuntimeException fromHandler = new RuntimeException();
        duringAck = id -> {
            throw new IllegalStateException();
        };
        duringFatal = () -> {
            throw fromHandler;
        };

        assertThatThrownBy(tracker.track("a1")::complete).isSameAs(fromHandler);
        tracker.close();

        assertThat(fatals).hasSize(1);
    }
}
