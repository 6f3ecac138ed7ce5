package io.github.v5adapters.it.client;

import static io.github.v5adapters.it.Numbers.PATIENCE;
import static io.github.v5adapters.it.Numbers.SUBSCRIPTION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.apache.pulsar.client.api.SubscriptionType.Exclusive;
import static org.apache.pulsar.client.api.SubscriptionType.Key_Shared;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.it.Logs;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.api.CompressionType;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.DeadLetterPolicy;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.junit.jupiter.api.Test;

/** What the adapter promises on a stream, beyond what v4 does. */
class StreamSubscriptionIT extends ClientFixture {
    @Test
    void aCumulativeAckLeavesANackedRecordToComeAgain() throws Exception {
        publish(0, 10);
        try (Consumer<Integer> consumer =
                consumer(Exclusive).negativeAckRedeliveryDelay(1, SECONDS).subscribe()) {
            List<Message<Integer>> messages = take(consumer, 10);
            consumer.negativeAcknowledge(messages.get(2).getMessageId());
            consumer.acknowledgeCumulative(messages.get(9));

            Message<Integer> again = next(consumer);
            assertThat(again.getValue()).isEqualTo(messages.get(2).getValue());
            assertThat(pulsar.topics().backlog(topic, SUBSCRIPTION)).isPositive();
            consumer.acknowledgeCumulative(again);
            awaitNoBacklog();
        }
    }

    @Test
    void aPoisonRecordIsCompletedOnlyOnceItsDeadLetterIsPublished() throws Exception {
        String deadLetters = newTopic();
        AtomicInteger attempts = new AtomicInteger();
        CompletableFuture<Void> repaired = new CompletableFuture<>();
        DeadLetterPolicy policy = DeadLetterPolicy.builder()
                .maxRedeliverCount(1)
                .deadLetterTopic(deadLetters)
                .deadLetterProducerBuilderCustomizer((context, builder) -> {
                    attempts.incrementAndGet();
                    builder.enableBatching(!repaired.isDone()); // refused together with chunking
                })
                .build();
        publish(0, 100);
        try (Consumer<Integer> consumer = consumer(Exclusive)
                        .negativeAckRedeliveryDelay(10, MILLISECONDS)
                        .deadLetterPolicy(policy)
                        .messageListener((self, message) -> {
                            if (message.getValue() == 7) {
                                self.negativeAcknowledge(message);
                            } else {
                                var unused = self.acknowledgeAsync(message);
                            }
                        })
                        .subscribe();
                Consumer<Integer> audit = consumer(Exclusive, deadLetters).subscribe()) {
            await().atMost(PATIENCE).until(() -> attempts.get() >= 2);
            assertThat(pulsar.topics().backlog(topic, SUBSCRIPTION)).isPositive();

            repaired.complete(null);
            assertThat(next(audit).getValue()).isEqualTo(7);
            awaitNoBacklog();
        }
    }

    @Test
    void rareCumulativeAcksPassTheBoundAndCoverNothingEarly() throws Exception {
        int total = 300; // of 900 KB each, which is twice the bound
        try (var producer = client.newProducer()
                .topic(topic)
                .compressionType(CompressionType.LZ4)
                .create()) {
            for (int n = 0; n < total; n++) {
                producer.newMessage().key("k" + n).value(new byte[900_000]).send();
            }
        }
        var builder = client.newConsumer()
                .topic(topic)
                .subscriptionName(SUBSCRIPTION)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                .receiverQueueSize(4);
        try (Consumer<byte[]> neverAcks = builder.subscribe()) {
            var oldest = next(neverAcks).getMessageId();
            for (int n = 1; n < total; n++) {
                next(neverAcks);
            }
            assertThatThrownBy(() -> neverAcks.acknowledge(oldest))
                    .isInstanceOf(PulsarClientException.class)
                    .hasMessageContaining("cumulatively");
        }
        assertThat(pulsar.topics().backlog(topic, SUBSCRIPTION)).isEqualTo(total);
        try (Consumer<byte[]> consumer = builder.subscribe()) {
            for (int n = 1; n < total; n++) {
                next(consumer);
            }
            consumer.acknowledgeCumulative(next(consumer));
            awaitNoBacklog();
        }
    }

    @Test
    void consumersOfOneNameShareTheKeysAfterAHandOverThatOutlastsTheTimeout() throws Exception {
        client.close();
        client = newClient(builder().operationTimeout(3, SECONDS));
        publish(0, 200);
        try (Logs logs = new Logs();
                Consumer<Integer> first =
                        consumer(Exclusive).consumerName("same").subscribe()) {
            List<Message<Integer>> held = take(first, 200);
            var joining = consumer(Exclusive).consumerName("same").subscribeAsync();
            await().atMost(PATIENCE)
                    .until(() -> logs.all().stream()
                            .anyMatch(line -> line.contains(topic) && line.contains("Subscribing again")));
            first.acknowledgeCumulative(held.get(199));

            try (Consumer<Integer> second = joining.get()) {
                publish(200, 400);
                assertThat(next(first).getKey()).isNotEqualTo(next(second).getKey());
            }
            assertThat(logs.ofThisThread())
                    .filteredOn(line -> line.contains("order is per key"))
                    .hasSize(1);
        }
    }

    @Test
    void receivesThatTimeOutOrAreCancelledUnderLoadLoseNothing() throws Exception {
        publish(0, 3_000);
        Random random = new Random(6);
        List<Integer> received = new ArrayList<>();
        try (Consumer<Integer> consumer = consumer(Key_Shared).subscribe()) {
            while (received.size() < 3_000) {
                CompletableFuture<Message<Integer>> receive = consumer.receiveAsync();
                if (random.nextBoolean()) {
                    receive.cancel(false);
                }
                Message<Integer> message = receive.orTimeout(random.nextInt(200), MICROSECONDS)
                        .exceptionally(givenUp -> null)
                        .get();
                if (message != null) {
                    received.add(message.getValue());
                }
            }
        }
        assertInKeyOrder(received, 0, 3_000);
    }

    @Test
    void aPausedConsumerHandsOutNothing() throws Exception {
        publish(0, 10);
        try (Consumer<Integer> consumer = consumer(Exclusive).subscribe()) {
            next(consumer);
            consumer.pause();
            var pending = consumer.receiveAsync();
            assertQuiet(consumer);
            assertThat(pending).isNotDone();
            consumer.resume();
            assertThat(pending.get()).isNotNull();
            assertThat(consumer.getStats().getTotalMsgsReceived()).isEqualTo(2);
        }
    }

    @Test
    void aRecordThatCannotBeDecryptedIsNeverAcknowledged() throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        KeyPair keys = generator.generateKeyPair();
        try (var encrypting = client.newProducer(Schema.INT32)
                .topic(topic)
                .addEncryptionKey("key")
                .defaultCryptoKeyReader(pem("PUBLIC KEY", keys.getPublic().getEncoded()))
                .create()) {
            encrypting.newMessage().key("k0").value(-1).send();
        }
        publish(0, 1);
        try (Consumer<Integer> keyless = consumer(Exclusive).subscribe()) {
            Message<Integer> plain = next(keyless);
            assertThat(plain.getValue()).isZero();
            keyless.acknowledgeCumulative(plain);
        }
        // An RSA key in PKCS#1 form, which Pulsar reads, is the tail of its PKCS#8 form.
        byte[] pkcs8 = keys.getPrivate().getEncoded();
        String privateKey = pem("RSA PRIVATE KEY", Arrays.copyOfRange(pkcs8, 26, pkcs8.length));
        try (Consumer<Integer> consumer =
                consumer(Exclusive).defaultCryptoKeyReader(privateKey).subscribe()) {
            Message<Integer> secret = next(consumer);
            assertThat(secret.getValue()).isEqualTo(-1);
            assertThat(secret.getEncryptionCtx().orElseThrow().getKeys()).containsOnlyKeys("key");
        }
    }

    private static String pem(String type, byte[] der) {
        String pem = "-----BEGIN " + type + "-----\n" + Base64.getMimeEncoder().encodeToString(der) + "\n-----END "
                + type + "-----\n";
        return "data:application/x-pem-file;base64," + Base64.getEncoder().encodeToString(pem.getBytes(UTF_8));
    }
}
