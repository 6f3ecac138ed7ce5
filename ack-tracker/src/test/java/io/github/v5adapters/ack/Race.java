package io.github.v5adapters.ack;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.jetbrains.lincheck.datastructures.Validate;

/**
 * Two threads at work on one lane of records numbered from 1, whose ack checks the tracker's promises. Lincheck creates
 * an instance for each schedule and generates calls to it, so subclasses are public.
 */
public abstract class Race {
    final AtomicInteger acked = new AtomicInteger();
    final AtomicInteger fatals = new AtomicInteger();
    final StreamAckTracker<Integer> tracker;

    private final AtomicInteger finished = new AtomicInteger();
    private volatile boolean inAck;
    private volatile boolean closed;
    private volatile Object violation;

    Race() {
        this(builder -> builder);
    }

    Race(UnaryOperator<StreamAckTracker.Builder<Integer>> options) {
        tracker = options.apply(StreamAckTracker.builder(this::ack, cause -> fatals.incrementAndGet()))
                .clock(() -> 0)
                .build();
    }

    abstract void one() throws Exception;

    abstract void other() throws Exception;

    /** Runs after both threads have ended. */
    abstract void check();

    public final void runThread(int thread) {
        // Lincheck would take an exception for a result.
        try {
            if (thread == 0) {
                one();
            } else {
                other();
            }
        } catch (Exception e) {
            violation = e;
        }
    }

    @Validate
    public final void validate() {
        check();
        if (violation != null) {
            throw new IllegalStateException(violation.toString());
        }
    }

    /** Notes that an ack may cover the record from now on. */
    final void finish(int id) {
        finished.addAndGet(1 << id);
    }

    final void complete(Receipt receipt, int id) {
        finish(id);
        receipt.complete();
    }

    final void close() {
        tracker.close();
        closed = true;
    }

    final void ack(int id) {
        forbid(inAck, "acks overlapped");
        inAck = true;
        int covered = (2 << id) - 2;
        forbid((finished.get() & covered) != covered, "an ack covered an unfinished record");
        forbid(acked.getAndSet(id) >= id, "an ack did not advance");
        forbid(closed, "an ack ran after close");
        inAck = false;
    }

    final void expect(int lastAck, int inFlight, int fatalCalls) {
        forbid(acked.get() != lastAck, "the last ack is wrong");
        forbid(tracker.inFlight() != inFlight, "inFlight is wrong");
        forbid(fatals.get() != fatalCalls, "the number of fatal calls is wrong");
    }

    final void forbid(boolean condition, String what) {
        if (condition && violation == null) {
            violation = what;
        }
    }
}
