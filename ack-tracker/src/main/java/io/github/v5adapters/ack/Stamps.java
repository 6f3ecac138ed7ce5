package io.github.v5adapters.ack;

import java.util.function.LongSupplier;

/**
 * Issues the stamps that tell in which order records were tracked and, mostly, when.
 *
 * <p>Stamps rise strictly. An even stamp is <i>timed</i>: it is the clock's reading in nanoseconds. An odd one only
 * says that the record came after the one before. Reading the clock costs more than all the rest of tracking a record,
 * so after a run of records that came less than a microsecond apart, only the last of the next run is timed.
 *
 * <p>{@link #next} needs the tracker's lock.
 */
final class Stamps extends Padded {
    /** A prime, so that lanes which take turns all get timed stamps. */
    static final int RUN = 61;

    static final long DENSE_RUN_NANOS = RUN * 1_000L;

    private final LongSupplier clock;
    private final long origin;

    private long last;
    private long runStart;
    private int leftInRun = RUN;
    private boolean dense;

    Stamps(LongSupplier clock) {
        this.clock = clock;
        origin = clock.getAsLong();
    }

    static boolean isTimed(long stamp) {
        return (stamp & 1) == 0;
    }

    long now() {
        return clock.getAsLong() - origin;
    }

    long next() {
        boolean endsRun = --leftInRun == 0;
        if (dense && !endsRun) {
            last = (last + 1) | 1;
            return last;
        }
        long now = now();
        if (endsRun) {
            dense = now - runStart < DENSE_RUN_NANOS;
            runStart = now;
            leftInRun = RUN;
        }
        last = Math.max(now, last + 2) & ~1L;
        return last;
    }
}
