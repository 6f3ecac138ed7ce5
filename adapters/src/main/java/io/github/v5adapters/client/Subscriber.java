package io.github.v5adapters.client;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.apache.pulsar.client.api.v5.config.SubscriptionInitialPosition.EARLIEST;
import static org.apache.pulsar.client.api.v5.config.SubscriptionInitialPosition.LATEST;

import io.github.v5adapters.internal.Clients;
import io.github.v5adapters.internal.Layout;
import io.github.v5adapters.internal.Retries;
import io.github.v5adapters.internal.Schemas;
import io.github.v5adapters.internal.TopicNames;
import io.github.v5adapters.source.HandOver;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.v5.PulsarClient;
import org.apache.pulsar.client.api.v5.QueueConsumer;
import org.apache.pulsar.client.api.v5.StreamConsumer;
import org.apache.pulsar.client.api.v5.config.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.v5.schema.Schema;

/**
 * Subscribes the V5 consumers behind one v4 consumer.
 *
 * <p>In v4, the initial position matters once, when the subscription is made. V5 applies it to every segment that it
 * finds without a cursor, and the broker gives none to the segments of a migration, or of a split or merge while no
 * stream consumer is connected. {@code Latest} would skip all that those hold. So here it only places a new
 * subscription, and a segment that is attached later starts at its beginning.
 */
final class Subscriber<T> {
    private final ClientContext context;
    private final PulsarClient client;
    private final Schema<T> schema;
    private final String name;
    private final Consumer<Object> configure;
    private final String subscription;
    private final boolean latest;

    /** {@code configure} is given each V5 queue or stream builder. */
    Subscriber(
            ClientContext context,
            org.apache.pulsar.client.api.Schema<T> schema,
            String name,
            String subscription,
            boolean latest,
            Consumer<Object> configure)
            throws PulsarClientException {
        this.context = context;
        this.client = context.v5.get();
        this.schema = Schemas.toV5(schema);
        this.name = name;
        this.subscription = subscription;
        this.latest = latest;
        this.configure = configure;
    }

    static String randomName() {
        return UUID.randomUUID().toString().substring(0, 8);
    }

    CompletableFuture<Map<String, QueueConsumer<T>>> queues(List<String> topics) {
        return PerTopic.open(
                topics,
                topic -> place(topic).thenCompose(start -> queue(topic, start)),
                queue -> queue.async().close());
    }

    CompletableFuture<Map<String, StreamConsumer<T>>> streams(List<String> topics) {
        context.warnings.once("With V5, Exclusive, Failover and Key_Shared subscriptions are all streams: order is per"
                + " key, not per topic, and several consumers share the keys. None is refused or stands by.");
        return context.router
                .requireMigrated(topics)
                .thenCompose(scalable -> PerTopic.open(
                        topics,
                        topic -> place(topic).thenCompose(start -> stream(topic, start)),
                        stream -> stream.async().close()));
    }

    /** Makes the subscription if need be, and returns where to start on the segments that then have no cursor. */
    private CompletableFuture<SubscriptionInitialPosition> place(String topic) {
        if (!latest) {
            return completedFuture(EARLIEST);
        }
        return Retries.creating(() -> Layout.of(Clients.inside(client), topic), context::isClosing)
                .thenCompose(layout -> !layout.hasChanged()
                        ? completedFuture(LATEST)
                        : layout.hasSubscription(subscription)
                                .thenCompose(exists -> exists ? completedFuture(true) : createAtLatest(topic))
                                .thenApply(placed -> EARLIEST));
    }

    /** A queue consumer attaches to every segment at once. A stream waits with each until its parents are drained. */
    private CompletableFuture<Boolean> createAtLatest(String topic) {
        return queue(topic, LATEST)
                .thenCompose(queue -> queue.async().close())
                .thenApply(closed -> true)
                .exceptionallyCompose(failure -> HandOver.isBusy(failure)
                        ? completedFuture(true) // another consumer has made it meanwhile
                        : CompletableFuture.failedFuture(failure));
    }

    private CompletableFuture<QueueConsumer<T>> queue(String topic, SubscriptionInitialPosition start) {
        var builder =
                client.newQueueConsumer(schema).topic(topic).consumerName(name).subscriptionInitialPosition(start);
        configure.accept(builder);
        return Retries.creating(builder::subscribeAsync, context::isClosing)
                // The consumer shares the builder's configuration, and reads it at each attach.
                .whenComplete((queue, failure) -> builder.subscriptionInitialPosition(EARLIEST));
    }

    private CompletableFuture<StreamConsumer<T>> stream(String topic, SubscriptionInitialPosition start) {
        return HandOver.await("'" + topic + "'", () -> join(topic, start), context::isClosing);
    }

    private CompletableFuture<StreamConsumer<T>> join(String topic, SubscriptionInitialPosition start) {
        // The broker takes a known name for a reconnect, so two consumers of one name would displace each other.
        var builder = client.newStreamConsumer(schema)
                .topic(TopicNames.scalable(topic))
                .consumerName(name + "-" + randomName())
                .subscriptionInitialPosition(start);
        configure.accept(builder);
        return Retries.creating(builder::subscribeAsync, context::isClosing)
                .whenComplete((stream, failure) -> builder.subscriptionInitialPosition(EARLIEST));
    }
}
