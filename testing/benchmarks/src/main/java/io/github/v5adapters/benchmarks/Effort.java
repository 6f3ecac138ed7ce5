package io.github.v5adapters.benchmarks;

/** How hard a suite tries. */
enum Effort {
    /** Just enough to show that the suite works. Its figures mean nothing. */
    SMOKE,
    FULL;

    <T> T pick(T smoke, T full) {
        return this == SMOKE ? smoke : full;
    }
}
