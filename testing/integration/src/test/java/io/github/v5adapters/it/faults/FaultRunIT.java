package io.github.v5adapters.it.faults;

import static io.github.v5adapters.it.faults.Cluster.Fault.ADD_CONSUMER;
import static io.github.v5adapters.it.faults.Cluster.Fault.KILL_BROKER;
import static io.github.v5adapters.it.faults.Cluster.Fault.KILL_CONSUMER;
import static io.github.v5adapters.it.faults.Cluster.Fault.MERGE;
import static io.github.v5adapters.it.faults.Cluster.Fault.REMOVE_CONSUMER;
import static io.github.v5adapters.it.faults.Cluster.Fault.SPLIT;
import static io.github.v5adapters.it.faults.Ledger.ACKNOWLEDGED;
import static io.github.v5adapters.it.faults.Ledger.FINISHED;
import static io.github.v5adapters.it.faults.Ledger.OVERTAKEN;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.it.faults.Cluster.Fault;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Isolated;
import org.slf4j.LoggerFactory;

/**
 * Injects seeded faults under load, and checks the ledger. The system properties {@code faults.seed}, {@code
 * faults.count}, {@code faults.records} and {@code faults.consumers} change the run. Logs go to {@code target/faults}.
 */
@Isolated("it measures this JVM's heap and threads")
class FaultRunIT {
    private static final long SEED = Long.getLong("faults.seed", 496);
    private static final int FAULTS = Integer.getInteger("faults.count", 12);
    private static final int RECORDS = Integer.getInteger("faults.records", 300_000);
    private static final List<Input.Kind> CONSUMERS = Arrays.stream(
                    System.getProperty("faults.consumers", "SOURCE,V4_CONSUMER").split(",", -1))
            .map(Input.Kind::valueOf)
            .toList();

    /** The run goes through this list again and again, shuffled each time. */
    private static final List<Fault> DECK = List.of(
            SPLIT,
            SPLIT,
            MERGE,
            MERGE,
            ADD_CONSUMER,
            ADD_CONSUMER,
            ADD_CONSUMER,
            REMOVE_CONSUMER,
            REMOVE_CONSUMER,
            REMOVE_CONSUMER,
            KILL_CONSUMER,
            KILL_BROKER);

    /** The longest that any one step may take. */
    private static final Duration STEP_LIMIT = Duration.ofSeconds(Long.getLong("faults.stepSeconds", 180));

    private record Footprint(long heapMiB, int threads) {}

    @Test
    @Timeout(value = 1, unit = HOURS)
    void nothingIsLostOrReorderedAndNothingLeaks() throws Exception {
        Random random = new Random(SEED);
        Instant start = Instant.now();
        Map<Fault, Integer> injected = new EnumMap<>(Fault.class);
        try (Cluster cluster =
                        new Cluster(Files.createDirectories(Path.of("target/faults")), RECORDS, CONSUMERS, random);
                Load load = new Load(cluster.client, cluster.topic, cluster.ledger)) {
            List<Fault> deck = new ArrayList<>(DECK);
            int step = RECORDS / FAULTS;
            Footprint early = null;
            for (int i = 0; i < FAULTS; i++) {
                if (i % deck.size() == 0) {
                    Collections.shuffle(deck, random);
                }
                if (i == FAULTS / 4) {
                    early = settle(cluster, load, i * step);
                }
                // Each fault strikes while its share of the records is being sent, and earlier ones consumed.
                int from = i * step;
                int acknowledgedBefore = load.acknowledged.get();
                load.sendUpTo(i == FAULTS - 1 ? RECORDS : from + step);
                waitFor(cluster, "sends", () -> load.started.get() > from + step / 4);
                Fault fault = cluster.inject(deck.get(i % deck.size()));
                injected.merge(fault, 1, Integer::sum);
                LoggerFactory.getLogger(FaultRunIT.class).info("Fault {} was {}", i, fault);
                waitFor(cluster, "consumers", () -> cluster.ledger.aboutFinished() > acknowledgedBefore - step / 2);
            }
            Footprint late = settle(cluster, load, RECORDS);

            Ledger ledger = cluster.ledger;
            long lost = ledger.where(ACKNOWLEDGED, FINISHED).count();
            long overtaken = ledger.where(ACKNOWLEDGED | OVERTAKEN, 0).count();
            System.out.printf(
                    "Fault run: seed %d, %d s, %s%n%,d sends acknowledged, failed %s, %,d redelivered, %,d lost, %,d out"
                            + " of key order%nAfter a quarter %s, at the end %s%n",
                    SEED,
                    Duration.between(start, Instant.now()).toSeconds(),
                    injected,
                    load.acknowledged.get(),
                    load.failures,
                    ledger.redeliveries(),
                    lost,
                    overtaken,
                    early,
                    late);
            assertThat(ledger.where(ACKNOWLEDGED, FINISHED).limit(20))
                    .as("%d lost", lost)
                    .isEmpty();
            assertThat(ledger.where(ACKNOWLEDGED | OVERTAKEN, 0).limit(20))
                    .as("%d out of key order", overtaken)
                    .isEmpty();
            assertThat(load.acknowledged.get()).as("acknowledged sends").isGreaterThan(RECORDS / 2);
            assertThat(late.heapMiB()).as("heap").isLessThan(early.heapMiB() + 32);
            assertThat(late.threads()).as("threads").isLessThan(early.threads() + 10);
        }
    }

    /** Waits until every future has ended and the backlog is 0. */
    private static Footprint settle(Cluster cluster, Load load, int sent) throws Exception {
        cluster.settleOnOneWorker();
        waitFor(cluster, "every future to end", () -> load.ended() == sent);
        waitFor(cluster, "the backlog to drain", () -> cluster.backlog() == 0);
        System.gc();
        return new Footprint(
                ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20,
                ManagementFactory.getThreadMXBean().getThreadCount());
    }

    private static void waitFor(Cluster cluster, String what, Callable<Boolean> condition) throws Exception {
        try {
            await().atMost(STEP_LIMIT)
                    .pollInterval(Duration.ofMillis(50))
                    .ignoreExceptions()
                    .until(condition);
        } catch (ConditionTimeoutException e) {
            throw new AssertionError("Waited " + STEP_LIMIT + " for " + what + ". " + cluster.describe(), e);
        }
    }
}
