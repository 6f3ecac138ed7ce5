package io.github.v5adapters.it.client;

import static io.github.v5adapters.it.Numbers.PATIENCE;
import static io.github.v5adapters.it.Numbers.SUBSCRIPTION;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.it.Numbers;
import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;

/** A client and a topic for each test, and the steps of a v4 program. By default, the adapter on a scalable topic. */
@ExtendWith(BrokerExtension.class)
abstract class ClientFixture {
    /** How long a test waits to see that nothing comes. */
    static final int QUIET_MILLIS = 700;

    Pulsar pulsar;
    PulsarClient client;
    String topic;

    PulsarClient newClient(ClientBuilder builder) throws Exception {
        return V5ClientAdapter.create(builder);
    }

    String newTopic() throws Exception {
        return pulsar.topics().create(2);
    }

    @BeforeEach
    final void connect(Pulsar pulsar) throws Exception {
        this.pulsar = pulsar;
        client = newClient(builder());
        topic = newTopic();
    }

    @AfterEach
    final void disconnect() throws Exception {
        client.shutdown();
    }

    final ClientBuilder builder() {
        return PulsarClient.builder().serviceUrl(pulsar.serviceUrl());
    }

    final ConsumerBuilder<Integer> consumer(SubscriptionType type) {
        return consumer(type, topic);
    }

    final ConsumerBuilder<Integer> consumer(SubscriptionType type, String... topics) {
        return client.newConsumer(Schema.INT32)
                .topic(topics)
                .subscriptionName(SUBSCRIPTION)
                .subscriptionType(type)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest);
    }

    final List<MessageId> publish(int from, int to) throws Exception {
        return publish(topic, from, to);
    }

    final List<MessageId> publish(String to, int first, int end) throws Exception {
        try (var producer = client.newProducer(Schema.INT32)
                .topic(to)
                .blockIfQueueFull(true)
                .create()) {
            List<CompletableFuture<MessageId>> sends = new ArrayList<>();
            for (int n = first; n < end; n++) {
                sends.add(producer.newMessage().key(Numbers.keyOf(n)).value(n).sendAsync());
            }
            return sends.stream().map(CompletableFuture::join).toList();
        }
    }

    final void awaitNoBacklog() {
        new Numbers(pulsar, topic).awaitNoBacklog();
    }

    static <T> Message<T> next(Consumer<T> consumer) throws Exception {
        Message<T> message = consumer.receive((int) PATIENCE.toMillis(), MILLISECONDS);
        assertThat(message).as("a message within %s", PATIENCE).isNotNull();
        return message;
    }

    static <T> List<Message<T>> take(Consumer<T> consumer, int count) throws Exception {
        List<Message<T>> messages = new ArrayList<>();
        while (messages.size() < count) {
            messages.add(next(consumer));
        }
        return messages;
    }

    static void assertQuiet(Consumer<?> consumer) throws Exception {
        assertThat(consumer.receive(QUIET_MILLIS, MILLISECONDS)).isNull();
    }

    static <T> List<T> values(List<Message<T>> messages) {
        return messages.stream().map(Message::getValue).toList();
    }

    static List<Integer> range(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }

    /** Checks that exactly these numbers came, each key's in order. */
    static void assertInKeyOrder(List<Integer> received, int from, int to) {
        assertThat(received.stream().sorted().toList()).isEqualTo(range(from, to));
        for (int key = 0; key < Numbers.KEYS; key++) {
            int remainder = key;
            assertThat(received.stream()
                            .filter(n -> n % Numbers.KEYS == remainder)
                            .toList())
                    .isSorted();
        }
    }
}
