package io.github.v5adapters.it.client;

import static io.github.v5adapters.it.Numbers.SUBSCRIPTION;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.apache.pulsar.client.api.SubscriptionType.Exclusive;
import static org.apache.pulsar.client.api.SubscriptionType.Key_Shared;
import static org.apache.pulsar.client.api.SubscriptionType.Shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.internal.Clients;
import io.github.v5adapters.it.Logs;
import io.github.v5adapters.producer.V5ProducerAdapter;
import io.github.v5adapters.resolver.ClientApi;
import io.github.v5adapters.testing.broker.EmbeddedBroker;
import io.github.v5adapters.testing.broker.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.pulsar.client.api.BatcherBuilder;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.KeySharedPolicy;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageRoutingMode;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.PulsarClientException.InvalidConfigurationException;
import org.apache.pulsar.client.api.PulsarClientException.NotSupportedException;
import org.apache.pulsar.client.api.Range;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SizeUnit;
import org.apache.pulsar.client.api.SubscriptionMode;
import org.apache.pulsar.client.api.interceptor.ProducerInterceptor;
import org.apache.pulsar.client.impl.ConsumerImpl;
import org.apache.pulsar.client.impl.ProducerImpl;
import org.apache.pulsar.client.impl.ReaderImpl;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Routing, settings and the life cycle of the client adapter. */
class ClientAdapterIT extends ClientFixture {
    private final String classic = Topics.newName("persistent");

    @Test
    void classicTopicsGetPulsarsOwnObjects() throws Exception {
        assertThat(client.newProducer(Schema.INT32).topic(classic).create()).isInstanceOf(ProducerImpl.class);
        assertThat(consumer(Shared, classic).subscribe()).isInstanceOf(ConsumerImpl.class);
        assertThat(client.newReader()
                        .topic(classic)
                        .startMessageId(MessageId.latest)
                        .create())
                .isInstanceOf(ReaderImpl.class);
        assertThat(client.newTableView().topic(classic).create().size()).isZero();
        assertThat(client.newProducer().topic(topic).create()).isInstanceOf(V5ProducerAdapter.class);
        assertThat(client.getPartitionsForTopic(topic, false).get()).containsExactly(topic);
    }

    @Test
    void theCaseOfASchemeAndOuterSpacesDoNotChangeTheRoute() throws Exception {
        String shouted = " " + topic.replace("topic://", "topic://".toUpperCase(Locale.ROOT)) + " ";
        publish(shouted, 0, 1);
        assertThat(next(consumer(Exclusive, shouted).subscribe()).getTopicName())
                .isEqualTo(topic);
    }

    @Test
    void aChosenApiServesEveryTopicThatItCan() throws Exception {
        client.close();
        client = V5ClientAdapter.create(builder(), ClientApi.V5);
        assertThat(client.newProducer(Schema.INT32).topic(classic).create()).isInstanceOf(V5ProducerAdapter.class);
        publish(classic, 0, 1);
        assertThat(next(consumer(Shared, classic).property("team", "blue").subscribe())
                        .getTopicName())
                .isEqualTo(classic);
        var subscription =
                pulsar.admin().topics().getStats(classic).getSubscriptions().get(SUBSCRIPTION);
        assertThat(subscription.getConsumers().get(0).getMetadata()).containsEntry("team", "blue");
        assertRefused(consumer(Exclusive, classic)::subscribe, classic, "Shared");
        assertRefused(client.newProducer().topic(Topics.newName("non-persistent"))::create, "non-persistent://");

        try (PulsarClient v4Only = V5ClientAdapter.create(builder(), ClientApi.V4)) {
            assertRefused(v4Only.newProducer().topic(topic)::create, topic, "V5");
        }
    }

    @Test
    void aMigratedNameIsFollowedWithV5AndElseRefused() throws Exception {
        publish(classic, 0, 10);
        pulsar.admin().topics().createSubscription(classic, SUBSCRIPTION, MessageId.earliest);
        pulsar.admin().scalableTopics().migrateToScalable(classic, false);
        for (ThrowingCallable use : List.<ThrowingCallable>of(
                client.newProducer().topic(classic)::create,
                consumer(Shared, classic)::subscribe,
                client.newReader().topic(classic).startMessageId(MessageId.earliest)::create)) {
            assertThatThrownBy(use)
                    .isInstanceOf(PulsarClientException.TopicTerminatedException.class)
                    .hasMessageContainingAll("ClientApi.V5", classic.replace("persistent://", "topic://"));
        }

        client.close();
        client = V5ClientAdapter.create(builder(), ClientApi.V5);
        publish(classic, 10, 20);
        Consumer<Integer> consumer = consumer(Exclusive, classic).subscribe();
        List<Integer> received = new ArrayList<>();
        while (received.size() < 20) {
            Message<Integer> message = next(consumer);
            received.add(message.getValue());
            consumer.acknowledge(message);
        }
        assertInKeyOrder(received, 0, 20);
    }

    @Test
    void whatV5CannotServeIsRefusedByNameAllAtOnce() {
        assertRefused(consumer(Shared, topic, classic)::subscribe, "Cannot mix", classic);
        assertRefused(
                consumer(Shared).enableRetry(true).subscriptionMode(SubscriptionMode.NonDurable)::subscribe,
                topic,
                "retryEnable",
                "subscriptionMode");
        assertRefused(
                consumer(Exclusive).priorityLevel(1).receiverQueueSize(0)::subscribe,
                "priorityLevel",
                "receiverQueueSize");
        assertRefused(
                consumer(Key_Shared)
                        .keySharedPolicy(KeySharedPolicy.stickyHashRange().ranges(Range.of(0, 9)))::subscribe,
                "keySharedPolicy");
        assertRefused(
                client.newConsumer().topicsPattern("topic://public/default/.*").subscriptionName("s")::subscribe,
                "topicsPattern",
                "list the topics");
        assertRefused(
                client.newProducer().topic(topic).messageRoutingMode(MessageRoutingMode.SinglePartition)::create,
                "messageRoutingMode");
        assertRefused(
                client.newReader().topic(topic).startMessageFromRollbackDuration(1, DAYS)::create,
                "startMessageFromRollbackDurationInSec");
    }

    @Test
    void methodsThatV5CannotServeNameTheWayOut() throws Exception {
        MessageId id = publish(0, 1).get(0);
        Consumer<Integer> consumer = consumer(Shared).subscribe();
        var reader = client.newReader().topic(topic);
        assertRefused(reader.clone().startMessageId(id)::create, "startMessageId", "MessageId.earliest");
        Map<String, ThrowingCallable> wayOutByUse = Map.of(
                "deleteSubscription", consumer::unsubscribe,
                "seekSubscription", () -> consumer.seek(id),
                "negativeAcknowledge", () -> consumer.reconsumeLater(next(consumer), 1, SECONDS),
                "Checkpoint",
                        () -> reader.startMessageId(MessageId.latest).create().seek(0),
                "reader", client.newTableView().topic(topic)::create);
        wayOutByUse.forEach((wayOut, use) -> assertThatThrownBy(use)
                .isInstanceOf(NotSupportedException.class)
                .hasMessageContainingAll(topic, wayOut));
    }

    @Test
    void aClientSettingThatV5CannotTakeIsRefusedWhereV5IsNeeded() throws Exception {
        var overHttp = PulsarClient.builder().serviceUrl(pulsar.webServiceUrl());
        assertRefused(() -> V5ClientAdapter.create(overHttp, ClientApi.V5), "serviceUrl", "pulsar://");
        try (V5ClientAdapter adapter = V5ClientAdapter.create(overHttp)) {
            assertThat(adapter.newProducer().topic(classic).create().send(new byte[1]))
                    .isNotNull();
            assertRefused(adapter.newProducer().topic(topic)::create, "serviceUrl");
        }
    }

    @Test
    void aSettingThatOnlyTunesSpeedGivesOneWarning() throws Exception {
        try (Logs logs = new Logs()) {
            var builder = client.newProducer().topic(topic).batcherBuilder(BatcherBuilder.KEY_BASED);
            builder.create().close();
            builder.create().close();
            assertThat(logs.ofThisThread())
                    .filteredOn(line -> line.contains("is ignored"))
                    .singleElement()
                    .asString()
                    .contains("batcherBuilder");
        }
    }

    @Test
    void settingsReachTheBrokerThroughLoadConfAndClone() throws Exception {
        List<MessageId> intercepted = new CopyOnWriteArrayList<>();
        var original = client.newProducer()
                .intercept(recording(intercepted))
                .loadConf(Map.of("topicName", topic, "producerName", "loaded", "compressionType", "ZSTD"))
                .accessMode(ProducerAccessMode.Exclusive);
        var copy = original.clone();
        original.compressionType(CompressionType.NONE).producerName("other");
        Consumer<byte[]> consumer = client.newConsumer()
                .loadConf(
                        Map.of("topicNames", List.of(topic), "subscriptionName", SUBSCRIPTION, "receiverQueueSize", 7))
                .subscriptionType(Shared)
                .clone()
                .subscribe();
        var segment = pulsar.admin().scalableTopics().getSegmentStats(topic, 0);
        assertThat(segment.getSubscriptions().get(SUBSCRIPTION).getConsumers())
                .singleElement()
                .matches(stats -> stats.getAvailablePermits() <= 7);

        MessageId id = copy.create().send(new byte[500_000]);

        assertThat(intercepted).containsExactly(id);
        assertThat(next(consumer).getProducerName()).startsWith("loaded");
        assertThat(pulsar.admin().scalableTopics().getStats(topic).getStorageSize())
                .isLessThan(10_000);
        assertThatThrownBy(original::create).isInstanceOf(PulsarClientException.ProducerFencedException.class);
    }

    @Test
    void loadConfKeepsWhatItCannotExpress() throws Exception {
        CompletableFuture<Integer> heard = new CompletableFuture<>();
        consumer(Shared)
                .messageListener((consumer, message) -> heard.complete(message.getValue()))
                .loadConf(Map.of("consumerName", "loaded"))
                .subscribe();
        publish(4, 5);
        assertThat(heard.get()).isEqualTo(4);
    }

    @Test
    void theMemoryLimitAndBlockingAreV4s() throws Exception {
        try (PulsarClient small = V5ClientAdapter.create(builder().memoryLimit(100, SizeUnit.KILO_BYTES))) {
            Producer<byte[]> producer = small.newProducer().topic(topic).create();
            List<CompletableFuture<MessageId>> sends = new ArrayList<>();
            for (int i = 0; i < 200; i++) {
                sends.add(producer.sendAsync(new byte[50_000]));
            }
            assertThatThrownBy(CompletableFuture.allOf(sends.toArray(CompletableFuture<?>[]::new))::get)
                    .hasCauseInstanceOf(PulsarClientException.MemoryBufferIsFullError.class);
        }
    }

    @Test
    void closingTheAdapterHandsOverAcksAndClosesEverything() throws Exception {
        V5ClientAdapter adapter = (V5ClientAdapter) client;
        var v5 = adapter.v5();
        publish(0, 5);
        Producer<byte[]> producer = client.newProducer().topic(topic).create();
        Consumer<Integer> consumer = consumer(Exclusive).subscribe();
        assertThat(adapter.v5()).isSameAs(v5);
        consumer.acknowledgeCumulative(take(consumer, 5).get(4));
        var pending = consumer.receiveAsync();

        client.close();
        client.close();

        awaitNoBacklog();
        assertThat(List.of(client.isClosed(), !producer.isConnected(), !consumer.isConnected()))
                .containsOnly(true);
        assertThatThrownBy(pending::get).hasCauseInstanceOf(PulsarClientException.AlreadyClosedException.class);
        assertThatThrownBy(client.newProducer().topic(topic)::create)
                .isInstanceOf(PulsarClientException.AlreadyClosedException.class);
        assertThat(Clients.inside(v5).isClosed()).isTrue();
    }

    @Test
    void closingTheAdapterEndsACreationThatIsUnderWay() throws Exception {
        PulsarClient unreachable = V5ClientAdapter.create(
                PulsarClient.builder().serviceUrl("pulsar://127.0.0.1:" + EmbeddedBroker.freePort()));
        var producer = unreachable.newProducer().topic(topic).createAsync();
        var consumer =
                unreachable.newConsumer().topic(topic).subscriptionName("s").subscribeAsync();

        unreachable.close();

        assertThatThrownBy(producer::get).hasCauseInstanceOf(PulsarClientException.class);
        assertThatThrownBy(consumer::get).hasCauseInstanceOf(PulsarClientException.class);
    }

    @Test
    void aReaderCatchesUpAcrossASplit() throws Exception {
        consumer(Shared).subscribe().close(); // keeps the sealed segment
        publish(0, 100);
        pulsar.topics().split(topic);
        publish(100, 200);
        var reader = client.newReader(Schema.INT32)
                .topic(topic)
                .startMessageId(MessageId.earliest)
                .create();
        List<Integer> read = new ArrayList<>();
        while (reader.hasMessageAvailable()) {
            read.add(reader.readNext().getValue());
        }
        assertInKeyOrder(read, 0, 200);
    }

    private static void assertRefused(ThrowingCallable use, String... named) {
        assertThatThrownBy(use)
                .isInstanceOf(InvalidConfigurationException.class)
                .hasMessageContainingAll(named);
    }

    private static ProducerInterceptor recording(List<MessageId> ids) {
        return new ProducerInterceptor() {
            @Override
            public boolean eligible(Message<?> message) {
                return true;
            }

            @Override
            public Message<?> beforeSend(Producer<?> producer, Message<?> message) {
                return message;
            }

            @Override
            public void onSendAcknowledgement(
                    Producer<?> producer, Message<?> message, MessageId id, Throwable failure) {
                ids.add(id);
            }

            @Override
            public void close() {}
        };
    }
}
