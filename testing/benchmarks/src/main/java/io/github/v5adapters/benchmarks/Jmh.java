package io.github.v5adapters.benchmarks;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Makes a trial of a JMH benchmark. Each run is a JVM of its own, so the rounds also sample the JIT's choices. */
final class Jmh {
    /** The metric for nanoseconds per operation. */
    static final String NANOS = "nanos";

    /** The metric for bytes allocated per operation, on all threads. */
    static final String BYTES = "gc.alloc.rate.norm";

    private Jmh() {}

    /**
     * Returns a trial of the one benchmark method in a class. It measures {@link #NANOS}, {@link #BYTES}, and the
     * benchmark's auxiliary counters under their own names.
     *
     * @param operations how many operations one call of the method stands for
     * @param params values for the benchmark's {@code @Param} fields
     */
    static Trial trial(Effort effort, Class<?> benchmark, int operations, Map<String, ?> params) {
        TimeValue iteration = TimeValue.milliseconds(effort.pick(5, 200));
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include("^" + Pattern.quote(benchmark.getName() + "."))
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .operationsPerInvocation(operations)
                .forks(effort.pick(0, 1))
                .jvmArgs("-Xms256m", "-Xmx256m", "-XX:+UseG1GC", "-XX:+AlwaysPreTouch")
                .jvmArgsAppend("-Dsun.misc.unsafe.memory.access=allow")
                .warmupIterations(effort.pick(0, 3))
                .warmupTime(iteration)
                .measurementIterations(effort.pick(1, 2))
                .measurementTime(iteration)
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
        params.forEach((name, value) -> options.param(name, value.toString()));
        return () -> measure(options);
    }

    private static Map<String, Double> measure(ChainedOptionsBuilder options) throws RunnerException {
        RunResult result = new Runner(options.build()).runSingle();
        Map<String, Double> metrics = new HashMap<>();
        result.getSecondaryResults().forEach((name, secondary) -> metrics.put(name, secondary.getScore()));
        metrics.put(NANOS, result.getPrimaryResult().getScore());
        return metrics;
    }
}
