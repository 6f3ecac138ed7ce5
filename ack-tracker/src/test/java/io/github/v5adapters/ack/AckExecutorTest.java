package io.github.v5adapters.ack;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class AckExecutorTest extends Fixture {
    private final Queue<Runnable> tasks = new ArrayDeque<>();

    @Test
    void acksCoalesceToOnePerLane() {
        StreamAckTracker<String> tracker = builder.ackExecutor(tasks::add).build();
        for (String id : new String[] {"a1", "b1", "a2", "b2", "a3"}) {
            tracker.track(id).complete();
        }
        assertThat(acks).isEmpty();
        assertThat(tracker.inFlight()).isEqualTo(5);
        assertThat(tasks).hasSize(2);

        tasks.forEach(Runnable::run);

        assertThat(acks).containsExactly("a3", "b2");
        assertThat(tracker.inFlight()).isZero();
    }

    @Test
    void idleStreamStrandsNothing() {
        CompletableFuture<String> acked = new CompletableFuture<>();
        duringAck = acked::complete;

        builder.ackExecutor(CompletableFuture.delayedExecutor(1, MILLISECONDS))
                .build()
                .track("a1")
                .complete();

        assertThat(acked.join()).isEqualTo("a1");
    }

    @Test
    void busyLaneGivesTheExecutorBackBetweenAcks() {
        StreamAckTracker<String> tracker = builder.ackExecutor(tasks::add).build();
        tracker.track("a1").complete();
        tracker.track("b1").complete();
        Receipt next = tracker.track("a2");
        duringAck = id -> next.complete();

        while (!tasks.isEmpty()) {
            tasks.remove().run();
        }

        assertThat(acks).containsExactly("a1", "b1", "a2");
    }

    @Test
    void directExecutorDoesNotOverflowTheStack() {
        int records = 50_000;
        AtomicInteger last = new AtomicInteger();
        AtomicReference<StreamAckTracker<Integer>> tracker = new AtomicReference<>();
        tracker.set(StreamAckTracker.<Integer>builder(
                        id -> {
                            last.set(id);
                            if (id < records) {
                                tracker.get().track(id + 1).complete();
                            }
                        },
                        fatals::add)
                .ackExecutor(Runnable::run)
                .build());

        tracker.get().track(1).complete();

        assertThat(fatals).isEmpty();
        assertThat(last).hasValue(records);
    }

    @Test
    void rejectionIsFatalAndCloseStillAcks() {
        RejectedExecutionException rejection = new RejectedExecutionException();
        StreamAckTracker<String> tracker = builder.ackExecutor(task -> {
                    throw rejection;
                })
                .build();

        tracker.track("a1").complete();
        assertThat(fatals).containsExactly(rejection);
        assertThat(acks).isEmpty();

        tracker.close();
        assertThat(acks).containsExactly("a1");
    }

    @Test
    void completeThroughAcksEachLaneOnce() {
        StreamAckTracker<String> tracker = builder.build();
        tracker.track("a1");
        tracker.track("a2");
        Receipt through = tracker.track("b1");
        tracker.track("a3");
        tracker.track("c1");

        through.completeThrough();

        assertThat(acks).containsExactly("a2", "b1");
    }
}
