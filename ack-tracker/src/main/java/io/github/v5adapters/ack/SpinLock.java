package io.github.v5adapters.ack;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * A lock for short sections that one thread enters far more often than any other. It costs one atomic instruction
 * where a monitor costs two, because nobody is woken on release: a contender polls. It is not reentrant.
 */
final class SpinLock extends Padded {
    private static final VarHandle HELD = Handles.field(MethodHandles.lookup(), "held", boolean.class);
    private static final int SPINS = 200;
    private static final long PAUSE_NANOS = 20_000;

    private volatile boolean held;

    void lock() {
        if (!HELD.compareAndSet(this, false, true)) {
            contend();
        }
    }

    void unlock() {
        HELD.setRelease(this, false);
    }

    private void contend() {
        int spins = 0;
        while (held || !HELD.compareAndSet(this, false, true)) {
            if (spins < SPINS) {
                spins++;
                Thread.onSpinWait();
            } else {
                LockSupport.parkNanos(PAUSE_NANOS);
            }
        }
    }
}
