package io.github.v5adapters.benchmarks;

import java.util.Collections;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;

/** The values of one metric, one for each round. */
record Samples(List<Double> values) {

    /** Divides round by round, so that the result's spread is that of the ratio. */
    Samples over(Samples divisor) {
        return combine(divisor, (a, b) -> a / b);
    }

    /** Subtracts round by round. */
    Samples minus(Samples other) {
        return combine(other, (a, b) -> a - b);
    }

    double median() {
        List<Double> sorted = values.stream().sorted().toList();
        return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    double min() {
        return Collections.min(values);
    }

    double max() {
        return Collections.max(values);
    }

    private Samples combine(Samples other, DoubleBinaryOperator operator) {
        return new Samples(IntStream.range(0, values.size())
                .mapToObj(round -> operator.applyAsDouble(values.get(round), other.values.get(round)))
                .toList());
    }
}
