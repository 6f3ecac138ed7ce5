package io.github.v5adapters.benchmarks;

import java.util.function.DoublePredicate;

/** A figure to reach. */
record Goal(String text, DoublePredicate isMetBy) {

    static Goal atLeast(double least) {
        return new Goal("at least " + Report.number(least), value -> value >= least);
    }

    static Goal atMost(double most) {
        return new Goal("at most " + Report.number(most), value -> value <= most);
    }

    /** Judges each round as the report prints it, and says so where the rounds disagree. */
    String verdict(Samples samples) {
        long met = samples.values().stream()
                .filter(value -> isMetBy.test(Report.round(value).doubleValue()))
                .count();
        int rounds = samples.values().size();
        return met == rounds ? "met" : met == 0 ? "MISSED" : "met in " + met + " of " + rounds + " rounds";
    }
}
