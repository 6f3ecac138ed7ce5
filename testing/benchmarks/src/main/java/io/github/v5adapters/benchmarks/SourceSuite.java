package io.github.v5adapters.benchmarks;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.source.V5Source;
import java.util.List;
import java.util.Map;

/** Reads and acknowledges a backlog on one thread: with a bare v4 consumer on partitions, and through the source. */
final class SourceSuite implements Suite {
    private static final String BARE = "v4 on partitions";
    private static final String SOURCE = "V5Source on segments";

    @Override
    public String name() {
        return "source";
    }

    @Override
    public void run(Effort effort, Report report) throws Exception {
        int records = effort.pick(1_000, 400_000);
        for (int parts : effort.pick(List.of(2), List.of(1, 16))) {
            report.section("Source: " + parts + " segment(s)");
            try (Workload scalable = Workload.scalable(parts, records, 1);
                    Workload classic = Workload.classic(parts, records, 1)) {
                Rounds rounds = new Rounds()
                        .add(BARE, Trial.cached(classic::consume))
                        .add(SOURCE, Trial.cached(scalable.fromStart(() -> source(scalable))))
                        .warmUp(effort.pick(0, parts == 1 ? 3 : 1))
                        .run(effort.pick(1, 21));
                Meter.report(report, rounds, BARE);
                Meter.report(report, rounds, SOURCE);
                report.figure(
                        "  rate, times v4's",
                        rounds.get(SOURCE, Meter.RATE).over(rounds.get(BARE, Meter.RATE)),
                        Goal.atLeast(0.9));
            }
        }
    }

    private static Map<String, Double> source(Workload load) throws Exception {
        try (V5Source<byte[]> source = load.source().build()) {
            Meter meter = new Meter();
            for (int n = 0; n < load.records(); n++) {
                var delivery = Workload.next(source);
                requireNonNull(delivery.message().getValue());
                delivery.complete();
            }
            return meter.stop(load.records());
        }
    }
}
