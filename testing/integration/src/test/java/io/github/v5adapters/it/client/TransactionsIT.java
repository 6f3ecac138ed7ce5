package io.github.v5adapters.it.client;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.apache.pulsar.client.api.SubscriptionType.Exclusive;
import static org.apache.pulsar.client.api.SubscriptionType.Shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.it.Numbers;
import io.github.v5adapters.testing.broker.Topics;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsIT extends ClientFixture {
    @Override
    PulsarClient newClient(ClientBuilder builder) throws Exception {
        return V5ClientAdapter.create(builder.enableTransaction(true));
    }

    @ParameterizedTest
    @ValueSource(strings = {"topic", "persistent"})
    void sendsAndAcksTakeEffectTogetherOnEitherKindOfTopic(String domain) throws Exception {
        topic = Topics.newName(domain);
        String output = Topics.newName(domain);
        Consumer<Integer> input = consumer(Shared).subscribe();
        Consumer<Integer> results = consumer(Shared, output).subscribe();
        Producer<Integer> producer = producer(output);
        publish(0, 1);

        Transaction aborted = begin();
        producer.newMessage(aborted).value(-1).send();
        input.acknowledgeAsync(next(input).getMessageId(), aborted).get();
        aborted.abort().get();
        assertThat(aborted.getState()).isEqualTo(Transaction.State.ABORTED);

        Transaction committed = begin();
        var unused = producer.newMessage(committed).value(1).sendAsync();
        input.acknowledgeAsync(next(input).getMessageId(), committed).get();
        committed.commit().get();

        assertThat(committed.getState()).isEqualTo(Transaction.State.COMMITTED);
        assertThat(next(results).getValue()).isEqualTo(1);
        assertQuiet(results);
        awaitNoBacklog();
    }

    @Test
    void oneTransactionCannotMixTheTwoKinds() throws Exception {
        Producer<Integer> scalable = producer(topic);
        Producer<Integer> classic = producer(Topics.newName("persistent"));

        Transaction classicFirst = begin();
        classic.newMessage(classicFirst).value(1).send();
        assertThatThrownBy(() -> scalable.newMessage(classicFirst)).hasMessageContainingAll("cannot mix", topic);

        Transaction scalableFirst = begin();
        scalable.newMessage(scalableFirst).value(1).send();
        assertThatThrownBy(classic.newMessage(scalableFirst).value(1)::send)
                .hasMessageContainingAll("cannot mix", classic.getTopic());
    }

    @Test
    void aTransactionHasItsOwnTimeout() throws Exception {
        Producer<Integer> producer = producer(topic);
        Transaction brief = client.newTransaction()
                .withTransactionTimeout(1, SECONDS)
                .build()
                .get();
        await().atMost(Numbers.PATIENCE).until(() -> brief.getState() == Transaction.State.TIME_OUT);
        await().atMost(Numbers.PATIENCE.dividedBy(4))
                .untilAsserted(
                        () -> assertThatThrownBy(producer.newMessage(brief).value(1)::send)
                                .hasMessageContaining("TIME_OUT"));
    }

    @Test
    void aStreamRefusesAnAckInATransaction() throws Exception {
        publish(0, 1);
        Consumer<Integer> consumer = consumer(Exclusive).subscribe();
        Message<Integer> message = next(consumer);
        assertThatThrownBy(consumer.acknowledgeAsync(message.getMessageId(), begin())::get)
                .hasCauseInstanceOf(PulsarClientException.NotSupportedException.class)
                .hasMessageContaining("Shared");
    }

    private Transaction begin() throws Exception {
        return client.newTransaction().build().get();
    }

    private Producer<Integer> producer(String to) throws Exception {
        return client.newProducer(Schema.INT32)
                .topic(to)
                .sendTimeout(0, SECONDS)
                .create();
    }
}
