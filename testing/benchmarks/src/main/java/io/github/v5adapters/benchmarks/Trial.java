package io.github.v5adapters.benchmarks;

import java.util.Map;

/** One way of doing some work, which can be measured again and again. */
@FunctionalInterface
interface Trial {
    /** Does the work once, and returns what it measured, by the name of each metric. */
    Map<String, Double> run() throws Exception;

    /**
     * Runs a read once before each time that it is measured, so that the broker serves it from its cache. Otherwise the
     * topic that was written or read last would come from memory, and its rival's from the disk.
     */
    static Trial cached(Trial read) {
        return () -> {
            read.run();
            return read.run();
        };
    }
}
