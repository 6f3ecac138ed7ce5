package io.github.v5adapters.client;

import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.internal.Retries;
import io.github.v5adapters.internal.Schemas;
import io.github.v5adapters.internal.TopicNames;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.v5.PulsarClient;
import org.apache.pulsar.client.api.v5.QueueConsumer;
import org.apache.pulsar.client.api.v5.StreamConsumer;
import org.apache.pulsar.client.api.v5.schema.Schema;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Subscribes the V5 consumers behind one v4 consumer. */
final class Subscriber<T> {
    private static final Logger LOG = LoggerFactory.getLogger(V5ClientAdapter.class);

    /** How long a joining consumer keeps waiting for the others to acknowledge what they hold. */
    private static final Duration HAND_OVER_LIMIT = Duration.ofMinutes(5);

    private final ClientContext context;
    private final PulsarClient client;
    private final Schema<T> schema;
    private final String name;
    private final Consumer<Object> configure;

    /** {@code configure} is given each V5 queue or stream builder. */
    Subscriber(
            ClientContext context,
            org.apache.pulsar.client.api.Schema<T> schema,
            String name,
            Consumer<Object> configure)
            throws PulsarClientException {
        this.context = context;
        this.client = context.v5.get();
        this.schema = Schemas.toV5(schema);
        this.name = name;
        this.configure = configure;
    }

    static String randomName() {
        return UUID.randomUUID().toString().substring(0, 8);
    }

    CompletableFuture<Map<String, QueueConsumer<T>>> queues(List<String> topics) {
        return PerTopic.open(topics, this::queue, queue -> queue.async().close());
    }

    CompletableFuture<Map<String, StreamConsumer<T>>> streams(List<String> topics) {
        context.warnings.once("With V5, Exclusive, Failover and Key_Shared subscriptions are all streams: order is per"
                + " key, not per topic, and several consumers share the keys. None is refused or stands by.");
        long deadline = System.nanoTime() + HAND_OVER_LIMIT.toNanos();
        return context.router
                .requireMigrated(topics)
                .thenCompose(scalable -> PerTopic.open(
                        topics,
                        topic -> stream(topic, deadline),
                        stream -> stream.async().close()));
    }

    private CompletableFuture<QueueConsumer<T>> queue(String topic) {
        var builder = client.newQueueConsumer(schema).topic(topic).consumerName(name);
        configure.accept(builder);
        return Retries.creating(builder::subscribeAsync, context::isClosing);
    }

    private CompletableFuture<StreamConsumer<T>> stream(String topic, long deadline) {
        // The broker takes a name that it knows for a reconnect, so two consumers of one name would displace each
        // other.
        var builder = client.newStreamConsumer(schema)
                .topic(TopicNames.scalable(topic))
                .consumerName(name + "-" + randomName());
        configure.accept(builder);
        return Retries.creating(builder::subscribeAsync, context::isClosing).exceptionallyCompose(failure -> {
            PulsarClientException cause = PulsarExceptions.toV4(failure);
            boolean handingOver = cause instanceof PulsarClientException.ConsumerBusyException
                    || cause instanceof PulsarClientException.ConsumerAssignException;
            if (!handingOver || context.isClosing() || System.nanoTime() - deadline > 0) {
                return CompletableFuture.failedFuture(cause);
            }
            LOG.warn(
                    "Another consumer of '{}' has yet to acknowledge what it holds, or is a Shared one. Subscribing again.",
                    topic);
            return stream(topic, deadline);
        });
    }
}
