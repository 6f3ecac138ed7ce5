package io.github.v5adapters.ack;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;

/**
 * Counts the records in flight against their bound, and lets threads wait for room.
 *
 * <p>The count is the difference of two totals, so that the tracking and the completing side each write their own.
 */
final class Capacity extends Padded {
    private static final VarHandle TAKEN = Handles.field(MethodHandles.lookup(), "taken", long.class);

    private final int bound;
    private final Releases releases = new Releases();

    private volatile long taken;

    /** How far {@link #taken} is known to be allowed to go. It saves a look at the other side for most records. */
    private volatile long limit;

    Capacity(int bound) {
        this.bound = bound;
    }

    int bound() {
        return bound;
    }

    /** Returns the other side, which lanes keep so that they never have to read this object. */
    Releases releases() {
        return releases;
    }

    int inFlight() {
        // Read in this order, a race can only make the count too low.
        long takenBefore = taken;
        return (int) Math.max(0, takenBefore - releases.total);
    }

    boolean hasRoom() {
        return taken < limit || inFlight() < bound;
    }

    /** Takes room for one record if there is any. It needs the tracker's lock. */
    boolean tryTake() {
        long current = taken;
        if (current == limit) {
            limit = releases.total + bound;
            if (current == limit) {
                return false;
            }
        }
        TAKEN.setRelease(this, current + 1);
        return true;
    }

    /** The side of a capacity to which room is given back. */
    static final class Releases extends Padded {
        private static final VarHandle TOTAL = Handles.field(MethodHandles.lookup(), "total", long.class);

        private final ReentrantLock lock = new ReentrantLock();
        private final Condition changed = lock.newCondition();

        private volatile long total;

        /** Set before a waiter's last look at its condition, and read after each release: one sees the other. */
        private volatile boolean awaited;

        void add(int records) {
            TOTAL.getAndAdd(this, (long) records);
            if (awaited) {
                wakeAll();
            }
        }

        /** Waits until the condition holds, which is tested after each release and each {@link #wakeAll}. */
        boolean await(BooleanSupplier condition, long nanos) throws InterruptedException {
            lock.lockInterruptibly();
            try {
                for (long left = nanos; ; left = changed.awaitNanos(left)) {
                    awaited = true;
                    if (condition.getAsBoolean()) {
                        return true;
                    }
                    if (left <= 0) {
                        return false;
                    }
                }
            } finally {
                lock.unlock();
            }
        }

        void wakeAll() {
            lock.lock();
            try {
                awaited = false;
                changed.signalAll();
            } finally {
                lock.unlock();
            }
        }
    }
}
