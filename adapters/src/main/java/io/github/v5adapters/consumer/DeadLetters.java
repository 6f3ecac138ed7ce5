package io.github.v5adapters.consumer;

import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.internal.V4Messages;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.DeadLetterPolicy;
import org.apache.pulsar.client.api.DeadLetterProducerBuilderContext;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes one topic's dead letters as v4 does: under the same default name, with their schema and with the properties
 * that tell where they came from. V5's own dead letter topic has another name, no schema, and serves queues only.
 */
final class DeadLetters implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DeadLetters.class);

    private final PulsarClient client;
    private final DeadLetterPolicy policy;
    private final Origin origin;

    /** Made for the first dead letter, and again after a failure to make it. This object's monitor guards it. */
    private @Nullable CompletableFuture<Producer<byte[]>> producer;

    private volatile boolean failing;
    private boolean closed;

    private DeadLetters(PulsarClient client, DeadLetterPolicy policy, Origin origin) {
        this.client = client;
        this.policy = policy;
        this.origin = origin;
    }

    /** Returns null if the consumer has no dead letter policy. */
    static @Nullable DeadLetters of(PulsarClient client, String topic, ConsumerOptions<?> options) {
        DeadLetterPolicy policy = options.deadLetterPolicy();
        if (policy == null) {
            return null;
        }
        String named = policy.getDeadLetterTopic();
        String deadLetterTopic =
                named == null || named.isBlank() ? topic + "-" + options.subscription() + "-DLQ" : named;
        return new DeadLetters(
                client, policy, new Origin(deadLetterTopic, topic, options.subscription(), options.consumerName()));
    }

    int maxRedeliveries() {
        return policy.getMaxRedeliverCount();
    }

    /** Never throws: any failure ends the future. */
    CompletableFuture<MessageId> publish(Message<?> message) {
        return CompletableFuture.completedFuture(message)
                .thenApply(V4Messages::schemaOfBytes)
                .thenCompose(schema -> producer(schema).thenCompose(to -> send(to.newMessage(schema), message)))
                .whenComplete((id, failure) -> {
                    if (failure != null && !failing) {
                        LOG.warn(
                                "Cannot publish {} to '{}'. Dead letters stay unacknowledged, and are tried again.",
                                message,
                                origin.getDefaultTopicName(),
                                failure);
                    }
                    failing = failure != null;
                });
    }

    @Override
    public synchronized void close() {
        closed = true;
        if (producer != null) {
            var unused = producer.thenCompose(Producer::closeAsync);
        }
    }

    private CompletableFuture<MessageId> send(TypedMessageBuilder<byte[]> letter, Message<?> message) {
        Map<String, String> properties = new HashMap<>(message.getProperties());
        properties.putIfAbsent("REAL_TOPIC", origin.getInputTopicName());
        properties.putIfAbsent("REAL_SUBSCRIPTION", origin.getInputTopicSubscriptionName());
        properties.putIfAbsent("ORIGIN_MESSAGE_ID", message.getMessageId().toString());
        letter.value(message.getData()).properties(properties);
        if (message.hasKey()) {
            letter.key(message.getKey());
        }
        if (message.getEventTime() > 0) {
            letter.eventTime(message.getEventTime());
        }
        return letter.sendAsync();
    }

    private synchronized CompletableFuture<Producer<byte[]>> producer(Schema<byte[]> schema) {
        if (closed) {
            return CompletableFuture.failedFuture(Intake.alreadyClosed());
        }
        if (producer == null || producer.isCompletedExceptionally()) {
            ProducerBuilder<byte[]> builder = client.newProducer(schema)
                    .topic(origin.getDefaultTopicName())
                    .enableBatching(false)
                    .enableChunking(true);
            if (policy.getDeadLetterProducerBuilderCustomizer() != null) {
                policy.getDeadLetterProducerBuilderCustomizer().customize(origin, builder);
            }
            producer = createInitialSubscription().thenCompose(created -> builder.createAsync());
        }
        return producer;
    }

    private CompletableFuture<Void> createInitialSubscription() {
        String subscription = policy.getInitialSubscriptionName();
        if (subscription == null || subscription.isBlank()) {
            return CompletableFuture.completedFuture(null);
        }
        return client.newConsumer()
                .topic(origin.getDefaultTopicName())
                .subscriptionName(subscription)
                .subscriptionType(SubscriptionType.Shared)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                .subscribeAsync()
                .thenCompose(Consumer::closeAsync)
                .exceptionallyCompose(
                        failure -> PulsarExceptions.toV4(failure) instanceof PulsarClientException.ConsumerBusyException
                                ? CompletableFuture.completedFuture(null) // it exists, and a stream consumer is on it
                                : CompletableFuture.failedFuture(failure));
    }

    private record Origin(
            String getDefaultTopicName,
            String getInputTopicName,
            String getInputTopicSubscriptionName,
            String getInputTopicConsumerName)
            implements DeadLetterProducerBuilderContext {}
}
