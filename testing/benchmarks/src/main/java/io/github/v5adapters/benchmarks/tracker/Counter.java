package io.github.v5adapters.benchmarks.tracker;

/** A count for one thread, alone on its cache line so that the harness adds no sharing between threads. */
final class Counter {
    private static final int SLOT = 8;

    private final long[] padded = new long[2 * SLOT + 1];

    /** Adds one, and returns the count before. */
    long next() {
        return padded[SLOT]++;
    }

    long get() {
        return padded[SLOT];
    }

    void set(long value) {
        padded[SLOT] = value;
    }
}
