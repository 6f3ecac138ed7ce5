package io.github.v5adapters.benchmarks;

import static org.apache.pulsar.common.policies.data.ScalableSubscriptionType.STREAM;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.testing.broker.Pulsar;
import io.github.v5adapters.testing.broker.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.common.util.FutureUtil;

/** How long a subscribe takes, beside v4 on as many partitions or topics. */
final class SubscribeSuite implements Suite {
    private static final String V4 = "v4";
    private static final String OURS = "the adapter";
    private static final String UNRECORDING = "the adapter, with subscriptionsMadeByAdmin";
    private static final String RECORD = "the admin call that records, alone";
    private static final String FIRST = "a new subscription";
    private static final String AGAIN = "an existing one";

    @Override
    public String name() {
        return "subscribe";
    }

    @Override
    public void run(Effort effort, Report report) throws Exception {
        Pulsar pulsar = Workload.broker();
        try (PulsarClient ours = V5ClientAdapter.builder(pulsar.v4())
                        .webServiceUrl(pulsar.webServiceUrl())
                        .build();
                PulsarClient unrecording = V5ClientAdapter.builder(pulsar.v4())
                        .subscriptionsMadeByAdmin()
                        .build()) {
            int parts = effort.pick(2, 256);
            String partitioned = Topics.newName("persistent");
            pulsar.admin().topics().createPartitionedTopic(partitioned, parts);
            String scalable = pulsar.topics().create(parts);
            report.section("Subscribe to " + parts + " segments");
            compare(
                    effort,
                    report,
                    pulsar.v4().newConsumer().topic(partitioned),
                    ours.newConsumer().topic(scalable),
                    unrecording.newConsumer().topic(scalable),
                    record(pulsar, List.of(scalable)));

            int topics = effort.pick(2, 200);
            String namespace = "public/patterns";
            pulsar.admin().namespaces().createNamespace(namespace);
            List<String> matching = new ArrayList<>();
            for (int n = 0; n < topics; n++) {
                matching.add("topic://" + namespace + "/scalable-" + n);
                pulsar.admin().topics().createNonPartitionedTopic("persistent://" + namespace + "/classic-" + n);
                pulsar.admin().scalableTopics().createScalableTopic(matching.get(n), 1);
            }
            String pattern = "topic://" + namespace + "/scalable-.*";
            report.section("Subscribe to a pattern of " + topics + " topics");
            compare(
                    effort,
                    report,
                    pulsar.v4().newConsumer().topicsPattern("persistent://" + namespace + "/classic-.*"),
                    ours.newConsumer().topicsPattern(pattern),
                    unrecording.newConsumer().topicsPattern(pattern),
                    record(pulsar, matching));
        }
    }

    private static Trial subscribe(ConsumerBuilder<byte[]> builder, String name) {
        AtomicInteger round = new AtomicInteger();
        return () -> {
            String subscription = name + round.incrementAndGet();
            return Map.of(FIRST, millis(builder, subscription), AGAIN, millis(builder, subscription));
        };
    }

    /** The least that any client spends to keep a backlog. Only the warm-up makes cursors. */
    private static Trial record(Pulsar pulsar, List<String> topics) {
        return () -> {
            long start = System.nanoTime();
            FutureUtil.waitForAll(topics.stream()
                            .map(topic -> pulsar.admin().scalableTopics().createSubscriptionAsync(topic, "d", STREAM))
                            .toList())
                    .get();
            return Map.of(RECORD, (System.nanoTime() - start) / 1e6);
        };
    }

    private static double millis(ConsumerBuilder<byte[]> builder, String subscription) throws Exception {
        long start = System.nanoTime();
        try (var unused = builder.clone().subscriptionName(subscription).subscribe()) {
            return (System.nanoTime() - start) / 1e6;
        }
    }

    private static void compare(
            Effort effort,
            Report report,
            ConsumerBuilder<byte[]> v4,
            ConsumerBuilder<byte[]> ours,
            ConsumerBuilder<byte[]> unrecording,
            Trial record)
            throws Exception {
        Rounds rounds = new Rounds()
                .add(V4, subscribe(v4, "a"))
                .add(OURS, subscribe(ours, "b"))
                .add(UNRECORDING, subscribe(unrecording, "c"))
                .add(RECORD, record)
                .warmUp(effort.pick(0, 4))
                .run(effort.pick(1, 7));
        for (String metric : List.of(FIRST, AGAIN)) {
            Samples peer = rounds.get(V4, metric);
            report.figure(metric + ": v4, ms", peer);
            report.figure("  the adapter, times v4's", rounds.get(OURS, metric).over(peer), Goal.atMost(1.5));
            report.figure(
                    "  the same with no recording",
                    rounds.get(UNRECORDING, metric).over(peer));
            report.figure("  " + RECORD, rounds.get(RECORD, RECORD).over(peer));
        }
    }
}
