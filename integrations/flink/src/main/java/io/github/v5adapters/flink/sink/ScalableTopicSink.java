package io.github.v5adapters.flink.sink;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.flink.internal.Bytes;
import io.github.v5adapters.flink.internal.Checks;
import io.github.v5adapters.flink.internal.Cluster;
import io.github.v5adapters.flink.internal.PulsarSettings;
import java.io.IOException;
import java.io.Serial;
import java.io.Serializable;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.jspecify.annotations.Nullable;

/**
 * Writes to a scalable topic, at least once unless it is told otherwise. One subtask's records with the same key are
 * stored in order. The sink is immutable.
 *
 * @param <T> the type of the records
 */
public final class ScalableTopicSink<T>
        implements Sink<T>, SupportsWriterState<T, WriterState>, SupportsCommitter<PreparedTransaction> {
    @Serial
    private static final long serialVersionUID = 1;

    private final SinkSettings settings;
    private final Encoding<T, ?> encoding;

    private ScalableTopicSink(SinkSettings settings, Encoding<T, ?> encoding) {
        this.settings = settings;
        this.encoding = encoding;
    }

    /** Starts a sink. It needs a service URL, a topic and a serializer. */
    public static <T> Builder<T> builder() {
        return new Builder<>();
    }

    @Override
    public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
        return restoreWriter(context, List.of());
    }

    @Override
    public StatefulSinkWriter<T, WriterState> restoreWriter(WriterInitContext context, Collection<WriterState> state)
            throws IOException {
        return encoding.newWriter(context, settings, state);
    }

    @Override
    public Committer<PreparedTransaction> createCommitter(CommitterInitContext context) {
        return new TransactionCommitter(settings);
    }

    @Override
    public SimpleVersionedSerializer<WriterState> getWriterStateSerializer() {
        return WriterState.FORMAT;
    }

    @Override
    public SimpleVersionedSerializer<PreparedTransaction> getCommittableSerializer() {
        return PreparedTransaction.FORMAT;
    }

    private record Encoding<T, V>(SerializableSupplier<Schema<V>> schema, MessageSerializer<T, V> serializer)
            implements Serializable {
        TopicWriter<T, V> newWriter(WriterInitContext context, SinkSettings settings, Collection<WriterState> state)
                throws IOException {
            try {
                serializer.open(context.asSerializationSchemaInitializationContext());
            } catch (Exception e) {
                throw new IOException("Cannot open the serializer for '" + settings.topic() + "'", e);
            }
            return new TopicWriter<>(
                    settings, schema.get(), serializer, context.metricGroup(), Origin.of(context, state));
        }
    }

    private record ValueOnly<T>(SerializationSchema<T> schema) implements MessageSerializer<T, byte[]> {
        @Override
        public void open(SerializationSchema.InitializationContext context) throws Exception {
            schema.open(context);
        }

        @Override
        public void serialize(T record, TypedMessageBuilder<byte[]> message) {
            message.value(schema.serialize(record));
        }
    }

    /**
     * The settings of a sink. A wrong one throws {@link IllegalArgumentException}, at the latest from {@link #build}.
     * One thread at a time may call it.
     *
     * @param <T> the type of the records
     */
    public static final class Builder<T> {
        private final PulsarSettings client = PulsarSettings.ofClient();
        private final PulsarSettings producer = PulsarSettings.ofProducer();
        private @Nullable String serviceUrl;
        private @Nullable String topic;
        private DeliveryGuarantee guarantee = DeliveryGuarantee.AT_LEAST_ONCE;
        private Duration transactionTimeout = Duration.ofHours(1);
        private boolean failOnDataLoss = true;
        private @Nullable Encoding<T, ?> encoding;

        private Builder() {}

        /** Sets the broker's URL, such as {@code pulsar://broker:6650}. */
        public Builder<T> setServiceUrl(String url) {
            serviceUrl = requireNonNull(url, "url");
            return this;
        }

        /** Sets the full {@code topic://} name. */
        public Builder<T> setTopic(String topic) {
            this.topic = Checks.topic(topic);
            return this;
        }

        /** Writes each record as a value without a key, with one of Flink's schemas. */
        public Builder<T> setValueOnlySerializer(SerializationSchema<T> schema) {
            return setSerializer(new ValueOnly<>(requireNonNull(schema, "schema")));
        }

        /** Fills whole messages, with bytes as their values. A value that does not fit the topic's schema fails the job. */
        public Builder<T> setSerializer(MessageSerializer<T, byte[]> serializer) {
            return setSerializer(Bytes.VALIDATED, serializer);
        }

        /** Fills whole messages with one of Pulsar's schemas. Those are not serializable, so each subtask makes one. */
        public <V> Builder<T> setSerializer(
                SerializableSupplier<Schema<V>> schema, MessageSerializer<T, V> serializer) {
            encoding = new Encoding<>(requireNonNull(schema, "schema"), requireNonNull(serializer, "serializer"));
            return this;
        }

        /**
         * Sets what a failure may do. {@code EXACTLY_ONCE} needs the broker's transaction coordinator, and consumers then
         * get a record when its checkpoint has completed. It notes its transactions in two classic topics of the namespace.
         */
        public Builder<T> setDeliveryGuarantee(DeliveryGuarantee guarantee) {
            this.guarantee = requireNonNull(guarantee, "guarantee");
            return this;
        }

        /**
         * Sets when the broker aborts a transaction. <b>It must be longer than a checkpoint interval and any outage of
         * the job together</b>, or records are lost and the job fails. The default is an hour.
         */
        public Builder<T> setTransactionTimeout(Duration timeout) {
            Checks.require(timeout.toMillis() > 0, "The transaction timeout is " + timeout + ": give at least 1 ms.");
            transactionTimeout = timeout;
            return this;
        }

        /** Sets whether a transaction that cannot be committed any more fails the job, as by default, or logs an error. */
        public Builder<T> setFailOnDataLoss(boolean fail) {
            failOnDataLoss = fail;
            return this;
        }

        /** Passes a setting on to Pulsar's client, under its name in {@code ClientBuilder.loadConf}. */
        public Builder<T> setClientProperty(String name, String value) {
            client.put(name, value);
            return this;
        }

        /** Passes a setting on to each subtask's producer, under its name in {@code ProducerBuilder.loadConf}. */
        public Builder<T> setProducerProperty(String name, String value) {
            producer.put(name, value);
            return this;
        }

        /**
         * Builds the sink, without connecting.
         *
         * @throws IllegalStateException if a required setting is missing
         */
        public ScalableTopicSink<T> build() {
            return new ScalableTopicSink<>(
                    new SinkSettings(
                            new Cluster(Checks.isSet(serviceUrl, "setServiceUrl"), client),
                            Checks.isSet(topic, "setTopic"),
                            producer.copy(),
                            guarantee,
                            transactionTimeout,
                            failOnDataLoss),
                    Checks.isSet(encoding, "setSerializer or setValueOnlySerializer"));
        }
    }
}
