package io.github.v5adapters.producer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.v5adapters.internal.ProducerHost;
import io.github.v5adapters.internal.ProducerSettings;
import io.github.v5adapters.internal.Schemas;
import io.github.v5adapters.internal.SegmentPosition;
import io.github.v5adapters.internal.TopicNames;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.v5.ProducerBuilder;
import org.apache.pulsar.client.api.v5.PulsarClient;
import org.jspecify.annotations.Nullable;

/** Opens the channels of one producer, from its user's settings. */
final class ChannelFactory<T> {
    private final PulsarClient client;
    private final Schema<T> schema;
    private final Consumer<ProducerBuilder<T>> configure;
    private final WireSchema mainSchema = new WireSchema();
    private final ProducerBuilder<byte[]> mainBuilder;
    private final ProducerSettings settings;
    private final ProducerHost host;

    ChannelFactory(PulsarClient client, Schema<T> schema, Consumer<ProducerBuilder<T>> configure) {
        SegmentPosition.requireSupport();
        this.client = requireNonNull(client, "client");
        this.schema = requireNonNull(schema, "schema");
        this.configure = requireNonNull(configure, "configure");
        mainBuilder = configuredBuilder(mainSchema);
        settings = ProducerSettings.takeFrom(mainBuilder);
        host = new ProducerHost(mainBuilder);
    }

    Schema<T> schema() {
        return schema;
    }

    ProducerSettings settings() {
        return settings;
    }

    ProducerHost host() {
        return host;
    }

    /** Returns the topic as it was given. Call this only once the main channel is open. */
    String topic() {
        return requireNonNull(settings.topic());
    }

    CompletableFuture<Channel> openMain() {
        Exception fault = faultInSettings();
        if (fault != null) {
            return failedFuture(fault);
        }
        return host.loadSchema(schema, topic()).thenCompose(loaded -> {
            try {
                mainSchema.define(schema);
            } catch (UnsupportedOperationException e) {
                return failedFuture(new PulsarClientException.NotSupportedException(
                        "Cannot produce to '" + topic() + "'. " + e.getMessage()));
            }
            return Channel.open(mainBuilder, settings, host);
        });
    }

    /** Opens a channel for another schema. A name, which deduplication goes by, is the same each time. */
    CompletableFuture<Channel> openExtra(WireSchema extraSchema) {
        ProducerBuilder<byte[]> builder = configuredBuilder(extraSchema).topic(topic());
        String name = settings.producerName();
        if (name != null && !name.isBlank()) {
            builder.producerName(name + "-schema-" + Integer.toHexString(extraSchema.hashCode()));
        }
        // If it started from that id each time it opens, the broker would drop new messages as duplicates.
        ProducerSettings.clearInitialSequenceId(builder);
        return Channel.open(builder, ProducerSettings.takeFrom(builder), host);
    }

    @SuppressWarnings("unchecked") // none of the builder's settings depends on the type of the values
    private ProducerBuilder<byte[]> configuredBuilder(WireSchema wireSchema) {
        ProducerBuilder<byte[]> builder = client.newProducer(Schemas.toV5(wireSchema));
        configure.accept((ProducerBuilder<T>) builder);
        return builder;
    }

    /** Returns what is wrong before the broker is asked, as the type that v4 reports. */
    private @Nullable Exception faultInSettings() {
        String topic = settings.topic();
        if (topic == null || topic.isBlank()) {
            return new IllegalArgumentException("A producer needs a topic: call topic(String) on the builder.");
        }
        if (settings.batching() && settings.chunking()) {
            return new IllegalArgumentException(
                    "Cannot produce to '" + topic + "' with both batching and chunking: turn one of them off.");
        }
        if (Schemas.isAutoConsume(schema)) {
            return new PulsarClientException.InvalidConfigurationException(
                    "Cannot produce to '" + topic + "' with AUTO_CONSUME: use AUTO_PRODUCE_BYTES.");
        }
        if (host.isClosed()) {
            return new PulsarClientException.AlreadyClosedException(
                    "Cannot produce to '" + topic + "': the client is closed.");
        }
        if (!TopicNames.isValid(topic)) {
            return new PulsarClientException.InvalidTopicNameException(
                    "'" + topic + "' is not a topic name: use topic://tenant/namespace/name.");
        }
        if (topic.startsWith("non-persistent://")) {
            return new PulsarClientException.NotSupportedException(
                    "Cannot produce to '" + topic + "': V5 has no non-persistent topics. Use the v4 client.");
        }
        return null;
    }
}
