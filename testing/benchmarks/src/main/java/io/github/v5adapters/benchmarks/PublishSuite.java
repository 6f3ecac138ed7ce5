package io.github.v5adapters.benchmarks;

import static io.github.v5adapters.benchmarks.Meter.BYTES;
import static io.github.v5adapters.benchmarks.Meter.RATE;

import io.github.v5adapters.producer.V5ProducerAdapter;
import io.github.v5adapters.testing.broker.Pulsar;
import io.github.v5adapters.testing.broker.Topics;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Schema;

/** Sends keyed 100-byte messages from one thread, to one segment or one classic topic. */
final class PublishSuite implements Suite {
    private static final String RAW = "raw V5";
    private static final String ADAPTER = "V5ProducerAdapter";
    private static final String V4 = "v4 on persistent://";

    @Override
    public String name() {
        return "publish";
    }

    @Override
    public void run(Effort effort, Report report) throws Exception {
        report.section("Publish");
        Pulsar pulsar = Workload.broker();
        int records = effort.pick(1_000, 250_000);
        byte[] payload = new byte[Workload.PAYLOAD_BYTES];
        String topic = pulsar.topics().create(1);
        try (var raw = pulsar.v5()
                        .newProducer(org.apache.pulsar.client.api.v5.schema.Schema.bytes())
                        .topic(topic)
                        .create();
                Producer<byte[]> adapter = V5ProducerAdapter.create(pulsar.v5(), Schema.BYTES, v5 -> v5.topic(topic));
                Producer<byte[]> v4 = pulsar.v4()
                        .newProducer()
                        .topic(Topics.newName("persistent"))
                        .blockIfQueueFull(true)
                        .create()) {
            Rounds rounds = new Rounds()
                    .add(
                            RAW,
                            () -> send(
                                    records,
                                    key -> raw.async()
                                            .newMessage()
                                            .key(key)
                                            .value(payload)
                                            .send(),
                                    raw.async()::flush))
                    .add(
                            ADAPTER,
                            () -> send(
                                    records,
                                    key -> adapter.newMessage()
                                            .key(key)
                                            .value(payload)
                                            .sendAsync(),
                                    adapter::flushAsync))
                    .add(
                            V4,
                            () -> send(
                                    records,
                                    key -> v4.newMessage()
                                            .key(key)
                                            .value(payload)
                                            .sendAsync(),
                                    v4::flushAsync))
                    .warmUp(effort.pick(0, 3))
                    .run(effort.pick(1, 11));

            Samples rate = rounds.get(ADAPTER, RATE);
            Meter.report(report, rounds, V4);
            Meter.report(report, rounds, RAW);
            Meter.report(report, rounds, ADAPTER);
            report.figure("  rate, times raw V5's", rate.over(rounds.get(RAW, RATE)), Goal.atLeast(0.97));
            report.figure(
                    "  bytes more than raw V5",
                    rounds.get(ADAPTER, BYTES).minus(rounds.get(RAW, BYTES)),
                    Goal.atMost(100));
            report.figure("  rate, times v4's", rate.over(rounds.get(V4, RATE)));
        }
    }

    private static Map<String, Double> send(
            int records, Function<String, CompletableFuture<?>> send, Supplier<CompletableFuture<?>> flush)
            throws Exception {
        System.gc();
        Meter meter = new Meter();
        for (int n = 0; n < records; n++) {
            if (send.apply(Workload.keyOf(n)).isCompletedExceptionally()) {
                throw new IllegalStateException("Send " + n + " was refused");
            }
        }
        flush.get().get();
        return meter.stop(records);
    }
}
