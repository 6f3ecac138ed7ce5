package io.github.v5adapters.benchmarks;

import io.github.v5adapters.benchmarks.resolver.ResolverBenchmark;
import java.util.List;
import java.util.Map;

/** The resolver beside itself, at ten times the inputs. */
final class ResolverSuite implements Suite {
    @Override
    public String name() {
        return "resolver";
    }

    @Override
    public void run(Effort effort, Report report) throws Exception {
        for (boolean mixed : List.of(false, true)) {
            report.section("Resolver: " + (mixed ? "rejected, half of the inputs at fault" : "accepted"));
            Rounds rounds = new Rounds();
            for (int inputs : List.of(1_000, 10_000)) {
                rounds.add(
                        Integer.toString(inputs),
                        Jmh.trial(effort, ResolverBenchmark.class, inputs, Map.of("inputs", inputs, "mixed", mixed)));
            }
            rounds.run(effort.pick(1, 4));
            Samples few = rounds.get("1000", Jmh.NANOS);
            Samples many = rounds.get("10000", Jmh.NANOS);
            report.figure("1,000 inputs: ns per input", few);
            report.figure("10,000 inputs: ns per input", many);
            report.figure("  times that of 1,000 (linear is 1, quadratic 10)", many.over(few), Goal.atMost(2));
        }
    }
}
