package io.github.v5adapters.benchmarks;

import java.util.Map;

/** One way of doing some work, which can be measured again and again. */
@FunctionalInterface
interface Trial {
    /** Does the work once, and returns what it measured, by the name of each metric. */
    Map<String, Double> run() throws Exception;
}
