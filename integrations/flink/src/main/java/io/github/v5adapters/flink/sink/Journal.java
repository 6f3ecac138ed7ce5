package io.github.v5adapters.flink.sink;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.flink.internal.Cluster;
import io.github.v5adapters.flink.internal.Futures;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.api.TypedMessageBuilder;

/**
 * A classic topic beside the sink's own, for what the coordinator does not tell of transactions. A note is the properties of
 * an empty message, and is stored data. Any thread may call it.
 */
final class Journal {
    private static final String SUBSCRIPTION = "keep";
    private static final int PATIENCE_SECONDS = 60;

    private final PulsarClient client;
    private final String name;

    private Journal(PulsarClient client, String topic, String ending) {
        this.client = client;
        name = Cluster.beside(topic, ending);
    }

    /** Has two notes for each transaction, until that has timed out. */
    static Journal ofOpen(PulsarClient client, String topic) {
        return new Journal(client, topic, "-flink-open");
    }

    /** Has a note for each time that a subtask has stopped, for ever. */
    static Journal ofCommitted(PulsarClient client, String topic) {
        return new Journal(client, topic, "-flink-committed");
    }

    /** From now on the broker keeps each note until it is acknowledged. Of several consumers, one gets them. */
    CompletableFuture<Consumer<byte[]>> keep() {
        return client.newConsumer()
                .topic(name)
                .subscriptionName(SUBSCRIPTION)
                .subscriptionType(SubscriptionType.Failover)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                .subscribeAsync();
    }

    /** Fails with {@code ProducerBusyException} while another producer of the name is connected. */
    CompletableFuture<Producer<byte[]>> writer(String producerName) {
        return client.newProducer()
                .topic(name)
                .producerName(producerName)
                .enableBatching(false)
                .createAsync();
    }

    static TypedMessageBuilder<byte[]> note(Producer<byte[]> writer, Map<String, String> note) {
        return writer.newMessage()
                .key(writer.getProducerName())
                .properties(note)
                .disableReplication()
                .value(new byte[0]);
    }

    /** Gives each stored note to a visitor. Those of one writer come in order. */
    void read(java.util.function.Consumer<Message<byte[]>> visitor) throws IOException {
        try (Reader<byte[]> reader = client.newReader()
                .topic(name)
                .startMessageId(MessageId.earliest)
                .create()) {
            while (reader.hasMessageAvailable()) {
                Message<byte[]> note = reader.readNext(PATIENCE_SECONDS, SECONDS);
                if (note == null) {
                    throw new IOException(
                            "A stored message of '" + name + "' did not come within " + PATIENCE_SECONDS + " s.");
                }
                visitor.accept(note);
            }
        }
    }

    /** Shows early whether the job may use it, and has it kept. */
    void requireUsable() throws IOException {
        try {
            Futures.get(keep()).close();
            Futures.get(writer(UUID.randomUUID().toString())).close();
        } catch (IOException e) {
            throw unusable(e);
        }
    }

    @Override
    public String toString() {
        return name;
    }

    IOException unusable(IOException cause) {
        return new IOException(
                "An exactly-once sink notes its transactions in '" + name + "', and cannot use that topic:"
                        + " give the job's role the rights to produce and consume on it, and create it if the namespace creates no"
                        + " topics by itself. " + cause.getMessage(),
                cause);
    }
}
