package io.github.v5adapters.it.security;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.it.Logs;
import io.github.v5adapters.it.security.Keys.Identity;
import io.github.v5adapters.testing.broker.EmbeddedBroker;
import io.github.v5adapters.testing.broker.Topics;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.AuthenticationFactory;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each case runs Pulsar's v4 client on a classic topic and the adapter on a scalable one, with the same builder. */
class SecurityIT {
    private static final String TOKEN_PLUGIN = "org.apache.pulsar.client.impl.auth.AuthenticationToken";
    private static final String STORE_PLUGIN = "org.apache.pulsar.client.impl.auth.AuthenticationKeyStoreTls";
    private static final int TLS_PORT = EmbeddedBroker.freePort();
    private static final int MISNAMED_PORT = EmbeddedBroker.freePort();

    /** Every message and {@code toString} that a case has seen. */
    private static final Queue<String> TEXTS = new ConcurrentLinkedQueue<>();

    private static Logs logs;
    private static EmbeddedBroker broker;

    /** Its certificate is trusted, but for another host. */
    private static EmbeddedBroker misnamed;

    private static Identity authority;
    private static Identity otherAuthority;
    private static Identity user;
    private static Identity stranger;
    private static String token;
    private static String wrongToken;

    @BeforeAll
    static void startBroker(@TempDir Path folder) throws Exception {
        Keys keys = new Keys(folder);
        authority = keys.issue("authority", null);
        otherAuthority = keys.issue("other-authority", null);
        user = keys.issue("user", authority);
        stranger = keys.issue("stranger", otherAuthority);
        byte[] secret = Keys.newSecret();
        token = Keys.token("user", secret);
        wrongToken = Keys.token("user", Keys.newSecret());

        // Pulsar checks the name that the address resolves back to.
        broker = start(
                TLS_PORT,
                keys.issue(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}).getHostName(), authority),
                secret);
        misnamed = start(MISNAMED_PORT, keys.issue("elsewhere.invalid", authority), secret);
        logs = new Logs();
    }

    private static EmbeddedBroker start(int tlsPort, Identity server, byte[] secret) throws Exception {
        Map<String, String> settings = new HashMap<>();
        settings.put("transactionCoordinatorEnabled", "false");
        settings.put("brokerServicePortTls", Integer.toString(tlsPort));
        settings.put("tlsCertificateFilePath", server.cert());
        settings.put("tlsKeyFilePath", server.key());
        settings.put("tlsTrustCertsFilePath", authority.cert());
        settings.put("tlsProtocols", "TLSv1.2");
        settings.put("tlsCiphers", "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256");
        settings.put("authenticationEnabled", "true");
        settings.put(
                "authenticationProviders",
                "org.apache.pulsar.broker.authentication.AuthenticationProviderToken,"
                        + "org.apache.pulsar.broker.authentication.AuthenticationProviderTls");
        settings.put("tokenSecretKey", "data:;base64," + Base64.getEncoder().encodeToString(secret));
        settings.put("brokerClientAuthenticationPlugin", TOKEN_PLUGIN);
        settings.put("brokerClientAuthenticationParameters", "token:" + Keys.token("broker", secret));
        return EmbeddedBroker.start(settings);
    }

    @AfterAll
    static void noSecretHasBeenShown() {
        try (EmbeddedBroker first = broker;
                EmbeddedBroker second = misnamed;
                Logs closing = logs) {
            TEXTS.addAll(logs.all());
            assertThat(TEXTS).anyMatch(text -> text.contains("AuthenticationException"));
            assertThat(TEXTS)
                    .filteredOn(text ->
                            Stream.of(token, wrongToken, Keys.STORE_PASSWORD).anyMatch(text::contains))
                    .isEmpty();
        }
    }

    private static ClientBuilder plain() {
        return PulsarClient.builder().serviceUrl(broker.serviceUrl());
    }

    private static ClientBuilder tls(int port) {
        return PulsarClient.builder()
                .serviceUrl("pulsar+ssl://127.0.0.1:" + port)
                .tlsTrustCertsFilePath(authority.cert())
                .authentication(AuthenticationFactory.TLS(user.cert(), user.key()));
    }

    private static ClientBuilder tls() {
        return tls(TLS_PORT);
    }

    private static ClientBuilder stores(Identity trusted) throws Exception {
        return PulsarClient.builder()
                .serviceUrl("pulsar+ssl://127.0.0.1:" + TLS_PORT)
                .useKeyStoreTls(true)
                .tlsTrustStoreType("PKCS12")
                .tlsTrustStorePath(trusted.store())
                .tlsTrustStorePassword(Keys.STORE_PASSWORD)
                .authentication(
                        STORE_PLUGIN,
                        Map.of(
                                "keyStoreType",
                                "PKCS12",
                                "keyStorePath",
                                user.store(),
                                "keyStorePassword",
                                Keys.STORE_PASSWORD));
    }

    static Stream<Named<ClientBuilder>> admitted() throws Exception {
        return Stream.of(
                named("a token object", plain().authentication(AuthenticationFactory.token(token))),
                named("a token plugin by name", plain().authentication(TOKEN_PLUGIN, "token:" + token)),
                named("a token over TLS", tls().authentication(AuthenticationFactory.token(token))),
                named("a client certificate", tls().enableTlsHostnameVerification(true)),
                named("key stores", stores(authority)),
                named("a wrong host name, unverified", tls(MISNAMED_PORT).enableTlsHostnameVerification(false)),
                named(
                        "an untrusted broker, allowed",
                        tls().tlsTrustCertsFilePath(otherAuthority.cert()).allowTlsInsecureConnection(true)));
    }

    static Stream<Named<ClientBuilder>> refused() throws Exception {
        return Stream.of(
                named("no token", plain()),
                named("a wrong token", plain().authentication(AuthenticationFactory.token(wrongToken))),
                named(
                        "an untrusted client",
                        tls().authentication(AuthenticationFactory.TLS(stranger.cert(), stranger.key()))),
                named("an untrusted broker", tls().tlsTrustCertsFilePath(otherAuthority.cert())),
                named("an untrusted broker, by key stores", stores(otherAuthority)),
                named("a wrong host name, by default", tls(MISNAMED_PORT)),
                named("a wrong host name, verified", tls(MISNAMED_PORT).enableTlsHostnameVerification(true)),
                named("no protocol in common", tls().tlsProtocols(Set.of("TLSv1.3"))),
                named(
                        "no cipher in common",
                        tls().tlsProtocols(Set.of("TLSv1.2"))
                                .tlsCiphers(Set.of("TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384"))));
    }

    @ParameterizedTest
    @MethodSource("admitted")
    void bothSidesAdmit(ClientBuilder builder) throws Exception {
        PulsarClient client = V5ClientAdapter.create(builder);
        try {
            for (String topic : List.of(Topics.newName("persistent"), Topics.newName("topic"))) {
                Consumer<byte[]> consumer =
                        client.newConsumer().topic(topic).subscriptionName("s").subscribe();
                Producer<byte[]> producer = client.newProducer().topic(topic).create();
                MessageId id = producer.send(new byte[1]);
                assertThat(consumer.receive().getMessageId()).isEqualTo(id);
                TEXTS.add(List.of(client, consumer, producer).toString());
            }
        } finally {
            client.shutdown();
        }
    }

    @ParameterizedTest
    @MethodSource("refused")
    void bothSidesRefuseWithTheSameTypes(ClientBuilder builder) throws Exception {
        builder.operationTimeout(10, SECONDS);
        PulsarClient v4 = builder.build();
        PulsarClient adapter = V5ClientAdapter.create(builder);
        try {
            var expected = failures(v4, Topics.newName("persistent"));
            var actual = failures(adapter, Topics.newName("topic"));
            for (int use = 0; use < expected.size(); use++) {
                assertThat(expected.get(use).get()).isInstanceOf(PulsarClientException.class);
                assertThat(actual.get(use).get())
                        .as("use %d", use)
                        .hasSameClassAs(expected.get(use).get());
            }
        } finally {
            v4.shutdown();
            adapter.shutdown();
        }
    }

    /** Returns what a producer, a queue, a stream and a reader fail with, as their blocking forms would throw it. */
    private static List<CompletableFuture<Throwable>> failures(PulsarClient client, String topic) {
        var consumer = client.newConsumer().topic(topic).subscriptionName("s");
        return Stream.of(
                        client.newProducer().topic(topic).createAsync(),
                        consumer.clone()
                                .subscriptionType(SubscriptionType.Shared)
                                .subscribeAsync(),
                        consumer.subscribeAsync(),
                        client.newReader()
                                .topic(topic)
                                .startMessageId(MessageId.latest)
                                .createAsync())
                .map(creation -> creation.handle((created, failure) -> failure == null ? null : thrown(failure)))
                .toList();
    }

    private static Throwable thrown(Throwable failure) {
        StringWriter trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        TEXTS.add(trace.toString());
        return PulsarClientException.unwrap(new ExecutionException(PulsarExceptions.unwrap(failure)));
    }
}
