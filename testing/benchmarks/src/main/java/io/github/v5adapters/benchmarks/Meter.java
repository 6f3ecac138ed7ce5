package io.github.v5adapters.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Collectors;

/** Measures what this whole JVM spends on some records, from its creation on. The broker is another process. */
final class Meter {
    static final String RATE = "thousand records a second";
    static final String CPU = "CPU ns per record";
    static final String BYTES = "bytes allocated per record";

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final OperatingSystemMXBean SYSTEM =
            (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();

    // Pulsar's threads outlast a trial, but new ones can start during it.
    private final Map<Long, Long> bytesByThread = allocated();
    private final long cpu = SYSTEM.getProcessCpuTime();
    private final long start = System.nanoTime();

    Map<String, Double> stop(int records) {
        double nanos = (double) (System.nanoTime() - start);
        double cpuNanos = (double) (SYSTEM.getProcessCpuTime() - cpu);
        double bytes = allocated().entrySet().stream()
                .mapToDouble(thread -> (double) (thread.getValue() - bytesByThread.getOrDefault(thread.getKey(), 0L)))
                .sum();
        return Map.of(RATE, records * 1e6 / nanos, CPU, cpuNanos / records, BYTES, bytes / records);
    }

    static void report(Report report, Rounds rounds, String trial) {
        report.figure(trial + ": " + RATE, rounds.get(trial, RATE));
        report.figure("  " + CPU, rounds.get(trial, CPU));
        report.figure("  " + BYTES, rounds.get(trial, BYTES));
    }

    private static Map<Long, Long> allocated() {
        return Arrays.stream(THREADS.getAllThreadIds())
                .boxed()
                .collect(Collectors.toMap(id -> id, id -> Math.max(0, THREADS.getThreadAllocatedBytes(id))));
    }
}
