package io.github.v5adapters.flink.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.v5adapters.flink.JobFixture;
import io.github.v5adapters.flink.Observer;
import io.github.v5adapters.flink.source.ScalableTopicSource;
import io.github.v5adapters.testing.broker.EmbeddedBroker;
import io.github.v5adapters.testing.broker.Topics;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Map;
import java.util.Set;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.impl.auth.AuthenticationToken;
import org.apache.pulsar.common.policies.data.AuthAction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A role that has rights on its own namespace alone. */
@Tag("slow")
class RightsIT extends JobFixture {
    private static final byte[] SECRET = "a secret of thirty-two bytes or more".getBytes(UTF_8);
    private static final String PLUGIN = AuthenticationToken.class.getName();

    private static EmbeddedBroker broker;
    private static PulsarAdmin admin;

    @BeforeAll
    static void startBroker() throws Exception {
        broker = EmbeddedBroker.start(Map.of(
                "authenticationEnabled", "true",
                "authorizationEnabled", "true",
                "authenticationProviders", "org.apache.pulsar.broker.authentication.AuthenticationProviderToken",
                "tokenSecretKey", "data:;base64," + Base64.getEncoder().encodeToString(SECRET),
                "superUserRoles", "admin",
                "brokerClientAuthenticationPlugin", PLUGIN,
                "brokerClientAuthenticationParameters", token("admin")));
        admin = PulsarAdmin.builder()
                .serviceHttpUrl(broker.webServiceUrl())
                .authentication(PLUGIN, token("admin"))
                .build();
        admin.namespaces()
                .grantPermissionOnNamespace("public/default", "job", Set.of(AuthAction.produce, AuthAction.consume));
        admin.namespaces().grantPermissionOnNamespace("public/default", "writer", Set.of(AuthAction.produce));
        admin.namespaces().grantPermissionOnNamespace("public/default", "reader", Set.of(AuthAction.consume));
    }

    @AfterAll
    static void closeBroker() {
        try (EmbeddedBroker last = broker) {
            admin.close();
        }
    }

    @Test
    void writesExactlyOnceAndTheRightToConsumeIsEnoughToReadAndRestore() throws Exception {
        String topic = new Topics(admin).create(2);
        ScalableTopicSource.Builder<Integer> source = ScalableTopicSource.<Integer>builder()
                .setServiceUrl(broker.serviceUrl())
                .setWebServiceUrl(broker.webServiceUrl())
                .setClientProperty("authPluginClassName", PLUGIN)
                .setClientProperty("authParams", token("reader"))
                .setTopics(topic)
                .setSubscription(SUBSCRIPTION)
                .setDeserializer(
                        (message, out) -> out.collect(Integer.valueOf(new String(message.getValue(), UTF_8))),
                        Types.INT);
        StreamExecutionEnvironment first = env(1).enableCheckpointing(200);
        Observer.of(read(first, source));
        String savepoint = stop(start(first));

        write(topic, broker.serviceUrl(), "job");

        StreamExecutionEnvironment second = env(1, savepoint).enableCheckpointing(200);
        Observer observer = Observer.of(read(second, source));
        awaitIn(start(second), () -> observer.count() == 3 && new Topics(admin).backlog(topic, SUBSCRIPTION) == 0);
    }

    @Test
    void aMissingRightIsNamed() throws Exception {
        String topic = new Topics(admin).create(1);

        assertThatThrownBy(() -> write(topic, broker.serviceUrl(), "writer"))
                .hasStackTraceContaining(
                        "-flink-open', and cannot use that topic: give the job's role the rights to produce and consume");
        assertThatThrownBy(() -> write(topic, broker.webServiceUrl(), "job"))
                .hasStackTraceContaining(
                        "the right to produce on the namespace pulsar/system: grant that, or use a pulsar:// URL");
    }

    private static void write(String topic, String serviceUrl, String role) throws Exception {
        StreamExecutionEnvironment env = env(1).enableCheckpointing(200);
        env.fromData("1", "2", "3")
                .sinkTo(ScalableTopicSink.<String>builder()
                        .setServiceUrl(serviceUrl)
                        .setClientProperty("authPluginClassName", PLUGIN)
                        .setClientProperty("authParams", token(role))
                        .setTopic(topic)
                        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                        .setValueOnlySerializer(new SimpleStringSchema())
                        .build());
        env.execute();
    }

    private static String token(String role) throws GeneralSecurityException {
        String signed = base64("{\"alg\":\"HS256\"}".getBytes(UTF_8)) + "."
                + base64(("{\"sub\":\"" + role + "\"}").getBytes(UTF_8));
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(SECRET, "HmacSHA256"));
        return "token:" + signed + "." + base64(mac.doFinal(signed.getBytes(UTF_8)));
    }

    private static String base64(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
