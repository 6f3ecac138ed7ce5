package io.github.v5adapters.it.faults;

import static io.github.v5adapters.it.Numbers.SUBSCRIPTION;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.v5adapters.ack.StreamAckTracker;
import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.source.Delivery;
import io.github.v5adapters.source.V5Source;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.api.v5.MessageId;
import org.apache.pulsar.client.api.v5.StreamConsumer;

/**
 * A subscribed consumer of the fault run.
 *
 * @param poll returns the next record, or null after a short wait
 */
record Input(Callable<Item> poll, AutoCloseable consumer) {
    private static final Duration WAIT = Duration.ofMillis(100);

    record Item(int number, Runnable complete) {}

    enum Kind {
        SOURCE,
        V4_CONSUMER,

        /** The obvious design, which loses records. It is here to show that the checks can fail. */
        DELIVERED_IDS
    }

    static CompletableFuture<Input> subscribe(Kind kind, V5ClientAdapter client, String topic) throws IOException {
        if (kind == Kind.V4_CONSUMER) {
            return client.newConsumer(Schema.INT32)
                    .topic(topic)
                    .subscriptionName(SUBSCRIPTION)
                    .subscriptionType(SubscriptionType.Key_Shared)
                    .subscribeAsync()
                    .thenApply(Input::ofV4);
        }
        return client.v5()
                .newStreamConsumer(org.apache.pulsar.client.api.v5.schema.Schema.int32())
                .topic(topic)
                .subscriptionName(SUBSCRIPTION)
                .subscribeAsync()
                .thenApply(kind == Kind.SOURCE ? Input::ofSource : Input::ackingDeliveredIds);
    }

    private static Input ofV4(Consumer<Integer> consumer) {
        return new Input(
                () -> {
                    var message = consumer.receive((int) WAIT.toMillis(), MILLISECONDS);
                    return message == null
                            ? null
                            : new Item(
                                    message.getValue(),
                                    () -> consumer.acknowledgeAsync(message).join());
                },
                consumer);
    }

    private static Input ofSource(StreamConsumer<Integer> consumer) {
        V5Source<Integer> source = V5Source.stream(consumer, fatal -> {}).build(); // the next poll throws it
        return new Input(
                () -> {
                    Delivery<Integer> delivery = source.poll(WAIT);
                    return delivery == null ? null : new Item(delivery.message().getValue(), delivery::complete);
                },
                source);
    }

    private static Input ackingDeliveredIds(StreamConsumer<Integer> consumer) {
        StreamAckTracker<MessageId> tracker = StreamAckTracker.<MessageId>builder(
                        consumer::acknowledgeCumulative, fatal -> {})
                .maxInFlight(1_000_000)
                .build();
        return new Input(
                () -> {
                    var message = consumer.receive(WAIT);
                    return message == null ? null : new Item(message.value(), tracker.track(message.id())::complete);
                },
                consumer);
    }
}
