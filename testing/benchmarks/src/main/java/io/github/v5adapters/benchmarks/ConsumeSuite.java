package io.github.v5adapters.benchmarks;

import static org.apache.pulsar.client.api.SubscriptionType.Shared;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.testing.broker.Pulsar;
import java.util.ArrayList;
import java.util.List;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.PulsarClient;

/** A v4 program that reads and acknowledges a backlog: on partitions, and through the adapter on as many segments. */
final class ConsumeSuite implements Suite {
    private static final String V4 = "v4 on partitions";
    private static final String OURS = "the adapter on segments";
    private static final int IDLE_CONSUMERS = 20;

    @Override
    public String name() {
        return "consume";
    }

    @Override
    public void run(Effort effort, Report report) throws Exception {
        Pulsar pulsar = Workload.broker();
        try (PulsarClient client = V5ClientAdapter.builder(
                        PulsarClient.builder().serviceUrl(pulsar.serviceUrl()))
                .webServiceUrl(pulsar.webServiceUrl())
                .build()) {
            for (int parts : effort.pick(List.of(2), List.of(1, 8))) {
                for (int batchMillis : effort.pick(List.of(1), List.of(1, 200))) {
                    report.section("Consume: %d segment(s), batches of %d ms".formatted(parts, batchMillis));
                    compare(effort, report, parts, batchMillis);
                }
            }
            String topic = pulsar.topics().create(effort.pick(2, 8));
            report.section("Threads");
            report.figure(
                    "added by " + IDLE_CONSUMERS + " more consumers",
                    new Samples(List.of(addedThreads(client, topic))),
                    Goal.atMost(0));
            pulsar.admin().scalableTopics().deleteScalableTopic(topic, true);
        }
    }

    private static void compare(Effort effort, Report report, int parts, int batchMillis) throws Exception {
        int records = effort.pick(1_000, 400_000);
        try (Workload scalable = Workload.scalable(parts, records, batchMillis);
                Workload classic = Workload.classic(parts, records, batchMillis)) {
            Rounds rounds = new Rounds()
                    .add(V4, Trial.cached(classic::consume))
                    .add(OURS, Trial.cached(scalable::consume))
                    .warmUp(effort.pick(0, parts == 1 && batchMillis == 1 ? 3 : 1))
                    .run(effort.pick(1, 41));
            Meter.report(report, rounds, V4);
            Meter.report(report, rounds, OURS);
            report.figure(
                    "  rate, times v4's",
                    rounds.get(OURS, Meter.RATE).over(rounds.get(V4, Meter.RATE)),
                    Goal.atLeast(0.9));
        }
    }

    /** Pulsar starts the threads of its fixed pools on first use, so as many consumers come before the count. */
    private static double addedThreads(PulsarClient client, String topic) throws Exception {
        List<Consumer<byte[]>> consumers = new ArrayList<>();
        int before = 0;
        for (int i = 0; i < 2 * IDLE_CONSUMERS; i++) {
            before = i == IDLE_CONSUMERS ? Thread.activeCount() : before;
            consumers.add(client.newConsumer()
                    .topic(topic)
                    .subscriptionName("idle")
                    .subscriptionType(Shared)
                    .messageListener((self, message) -> {})
                    .subscribe());
        }
        int added = Thread.activeCount() - before;
        for (Consumer<byte[]> consumer : consumers) {
            consumer.close();
        }
        return added;
    }
}
