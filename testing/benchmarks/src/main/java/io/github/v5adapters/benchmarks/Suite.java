package io.github.v5adapters.benchmarks;

/** A group of measurements. To add one, implement this and list it in {@link Benchmarks#SUITES}. */
interface Suite {
    /** Returns the name that selects this suite in {@code -Dbenchmarks}. */
    String name();

    /** Measures and reports. A missed goal is reported; only work that went wrong throws. */
    void run(Effort effort, Report report) throws Exception;
}
