package io.github.v5adapters.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.apache.pulsar.client.api.SubscriptionInitialPosition.Earliest;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.source.Delivery;
import io.github.v5adapters.source.V5Source;
import io.github.v5adapters.testing.broker.Pulsar;
import io.github.v5adapters.testing.broker.Topics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClient;
import org.jspecify.annotations.Nullable;

/** A topic of keyed 100-byte messages on the one broker that the suites share, and the client that reads it. */
record Workload(Pulsar pulsar, PulsarClient client, String topic, int records) implements AutoCloseable {
    static final String SUBSCRIPTION = "trial";
    static final Duration PATIENCE = Duration.ofMinutes(1);
    static final int PAYLOAD_BYTES = 100;

    private static final List<String> KEYS =
            IntStream.range(0, 4096).mapToObj(n -> "key-" + n).toList();

    private static @Nullable Pulsar shared;

    static synchronized Pulsar broker() throws Exception {
        if (shared == null) {
            shared = Pulsar.connectOrStart();
        }
        return shared;
    }

    static synchronized void closeBroker() throws Exception {
        if (shared != null) {
            shared.close();
            shared = null;
        }
    }

    static String keyOf(int record) {
        return KEYS.get(record % KEYS.size());
    }

    /** Publishes to a scalable topic. Full batches at any number of segments keep the broker from being what is measured. */
    static Workload publish(int segments, int records) throws Exception {
        return scalable(segments, records, 200);
    }

    static Workload scalable(int segments, int records, int batchMillis) throws Exception {
        Pulsar pulsar = broker();
        PulsarClient client = V5ClientAdapter.builder(pulsar.v4())
                .webServiceUrl(pulsar.webServiceUrl())
                .build();
        return new Workload(pulsar, client, pulsar.topics().create(segments), records).fill(batchMillis);
    }

    /** The same for Pulsar's own client, on a partitioned topic. */
    static Workload classic(int partitions, int records, int batchMillis) throws Exception {
        Pulsar pulsar = broker();
        String topic = Topics.newName("persistent");
        pulsar.admin().topics().createPartitionedTopic(topic, partitions);
        return new Workload(pulsar, pulsar.v4(), topic, records).fill(batchMillis);
    }

    Workload fill(int batchMillis) throws Exception {
        client.newConsumer()
                .topic(topic)
                .subscriptionName("retention")
                .subscribe()
                .close();
        byte[] payload = new byte[PAYLOAD_BYTES];
        try (var producer = client.newProducer()
                .topic(topic)
                .batchingMaxPublishDelay(batchMillis, MILLISECONDS)
                .blockIfQueueFull(true)
                .create()) {
            for (int n = 0; n < records; n++) {
                var unused = producer.newMessage().key(keyOf(n)).value(payload).sendAsync();
            }
            producer.flush();
        }
        return this;
    }

    /** Returns a trial that starts from the first message each time. */
    Trial fromStart(Trial trial) {
        return () -> {
            var metrics = trial.run();
            subscribe().unsubscribe();
            return metrics;
        };
    }

    Consumer<byte[]> subscribe() throws Exception {
        return client.newConsumer()
                .topic(topic)
                .subscriptionName(SUBSCRIPTION)
                .subscriptionInitialPosition(Earliest)
                .subscribe();
    }

    /** A fatal error needs no handler here, since the next poll throws it. */
    V5Source.Builder<byte[]> source() throws Exception {
        return V5Source.stream(subscribe(), fatal -> {});
    }

    /** Receives and acknowledges every message, as a plain v4 program does. */
    Map<String, Double> consume() throws Exception {
        Consumer<byte[]> consumer = subscribe();
        Meter meter = new Meter();
        for (int n = 0; n < records; n++) {
            Message<byte[]> message = consumer.receive(1, MINUTES);
            requireNonNull(message.getValue());
            consumer.acknowledge(message);
        }
        Map<String, Double> spent = meter.stop(records);
        consumer.unsubscribe();
        return spent;
    }

    static Delivery<byte[]> next(V5Source<byte[]> source) throws Exception {
        return requireNonNull(source.poll(PATIENCE));
    }

    @Override
    public void close() throws PulsarAdminException {
        if (topic.startsWith("topic://")) {
            pulsar.admin().scalableTopics().deleteScalableTopic(topic, true);
        } else {
            pulsar.admin().topics().deletePartitionedTopic(topic, true);
        }
    }
}
