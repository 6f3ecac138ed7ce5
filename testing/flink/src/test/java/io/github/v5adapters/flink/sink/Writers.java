package io.github.v5adapters.flink.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.flink.internal.Cluster;
import io.github.v5adapters.flink.internal.Connection;
import io.github.v5adapters.flink.internal.PulsarSettings;
import io.github.v5adapters.testing.broker.Pulsar;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.mocks.MockCommitRequest;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;

/** Drives the sink's writer and committer as Flink does, each with a client of its own, and closes them in the end. */
final class Writers implements AutoCloseable {
    static final SinkWriter.Context NO_TIME = new SinkWriter.Context() {
        @Override
        public long currentWatermark() {
            return Long.MIN_VALUE;
        }

        @Override
        public @Nullable Long timestamp() {
            return null;
        }
    };

    private final SinkSettings settings;
    private final List<TopicWriter<String, byte[]>> writers = new ArrayList<>();

    Writers(Pulsar pulsar, String topic, DeliveryGuarantee guarantee, Duration timeout) {
        Cluster cluster = new Cluster(pulsar.serviceUrl(), PulsarSettings.ofClient());
        settings = new SinkSettings(cluster, topic, PulsarSettings.ofProducer(), guarantee, timeout, true);
    }

    static PreparedTransaction prepare(TopicWriter<String, byte[]> writer, String text) throws IOException {
        writer.write(text, NO_TIME);
        writer.flush(false);
        return writer.prepareCommit().iterator().next();
    }

    /** Starts the writer of a new job that has no state. */
    TopicWriter<String, byte[]> start() throws IOException {
        return start(UUID.randomUUID().toString(), 0, List.of());
    }

    TopicWriter<String, byte[]> start(String job, long checkpoint, List<WriterState> state) throws IOException {
        TopicWriter<String, byte[]> writer = new TopicWriter<>(
                settings,
                Schema.BYTES,
                (text, message) -> message.key("key").value(text.getBytes(UTF_8)),
                UnregisteredMetricsGroup.createSinkWriterMetricGroup(),
                new Origin(job, 0, 1, checkpoint, state));
        writers.add(writer);
        return writer;
    }

    /** Prepares one transaction and writes in the next, as a writer of another job whose connection then ends. */
    PreparedTransaction killAfter(String prepared, String open) throws IOException {
        try (Connection connection = settings.connect(true)) {
            var transactions = new OpenTransactions(connection, settings, new Origin("killed", 0, 1, 0, List.of()));
            Producer<byte[]> producer =
                    connection.adapter().newProducer().topic(settings.topic()).create();
            PreparedTransaction first = transactions.prepare((MessageIdAdv) producer.newMessage(transactions.current())
                    .key("key")
                    .value(prepared.getBytes(UTF_8))
                    .send());
            producer.newMessage(transactions.current())
                    .key("key")
                    .value(open.getBytes(UTF_8))
                    .send();
            return first;
        }
    }

    /** Returns what the committer has signalled. */
    Request commit(PreparedTransaction transaction, boolean failOnDataLoss) throws IOException {
        Request request = new Request(transaction);
        try (var committer = new TransactionCommitter(new SinkSettings(
                settings.cluster(),
                settings.topic(),
                settings.producer(),
                settings.guarantee(),
                settings.transactionTimeout(),
                failOnDataLoss))) {
            committer.commit(List.of(request));
        }
        return request;
    }

    List<String> read(PulsarClient client, int count) throws IOException {
        List<String> texts = new ArrayList<>();
        try (Reader<byte[]> reader = client.newReader()
                .topic(settings.topic())
                .startMessageId(MessageId.earliest)
                .create()) {
            while (texts.size() < count) {
                texts.add(new String(
                        requireNonNull(reader.readNext(60, SECONDS), texts::toString)
                                .getValue(),
                        UTF_8));
            }
        }
        return texts;
    }

    @Override
    public void close() throws IOException {
        for (var writer : writers) {
            writer.close();
        }
    }

    static final class Request extends MockCommitRequest<PreparedTransaction> {
        boolean wasCommittedBefore;
        boolean isGivenUp;

        Request(PreparedTransaction transaction) {
            super(transaction);
        }

        @Override
        public void signalAlreadyCommitted() {
            wasCommittedBefore = true;
        }

        @Override
        public void signalFailedWithKnownReason(Throwable failure) {
            isGivenUp = true;
        }
    }
}
