package io.github.v5adapters.flink.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.Click;
import io.github.v5adapters.flink.JobFixture;
import io.github.v5adapters.flink.Observer;
import io.github.v5adapters.resolver.ClientApi;
import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import java.io.IOException;
import java.time.Duration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which subtask reads what, and that order and event time survive it. */
@ExtendWith(BrokerExtension.class)
class SpreadIT extends JobFixture {
    @BeforeEach
    void setUp(Pulsar broker) throws IOException {
        connect(broker);
    }

    @Test
    void theChildrenOfOneSegmentStartAtOnceAndGoToAllSubtasksAtACheckpoint() throws Exception {
        String topic = newTopic(1);
        StreamExecutionEnvironment env = checkpointedByHand(env(4));
        UsedSubtasks used = new UsedSubtasks();
        Observer observer = Observer.of(read(env, source(topic)).map(used));
        JobClient job = start(env);
        publish(topic, 0, 1_000);
        splitAll(topic);
        splitAll(topic);
        publish(topic, 1_000, 2_000);
        awaitIn(job, () -> observer.count() == 2_000);
        assertThat(used.since(0)).hasSize(1);

        checkpoint(job);
        publish(topic, 2_000, 4_000);

        awaitIn(job, () -> observer.count() >= 4_000 && observer.lastTimer() > Click.timeOf(3_500));
        assertThat(used.since(2_000)).hasSize(4);
        assertThat(observer.seen()).isEqualTo(range(0, 4_000));
        assertThat(observer.late()).isEmpty();
        assertThat(observer.outOfOrder()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withNoAlignedCheckpointsAMergeKeepsOrderBehindBackpressure(boolean hasUnaligned) throws Exception {
        String topic = newTopic(2);
        StreamExecutionEnvironment env = env(2);
        if (hasUnaligned) {
            env.enableCheckpointing(100).getCheckpointConfig().enableUnalignedCheckpoints();
        }
        UsedSubtasks used = new UsedSubtasks();
        Observer observer = Observer.of(read(env, source(topic)).map(used));
        JobClient job = start(env);
        publish(topic, 0, 100);
        awaitIn(job, () -> observer.count() == 100);
        observer.slowDown();
        publish(topic, 100, 3_000);
        pulsar.topics().merge(topic);
        publish(topic, 3_000, 4_000);

        awaitIn(job, () -> observer.count() >= 4_000);
        assertThat(used.since(0)).hasSize(1);
        assertThat(observer.outOfOrder()).isEmpty();
        assertThat(observer.late()).isEmpty();
    }

    @Test
    void aJobThatNeedsNoOrderSpreadsWithoutCheckpointsAndNoRecordIsLate() throws Exception {
        String topic = newTopic(1);
        publish(topic, 0, 1_000);
        splitAll(topic);
        publish(topic, 1_000, 3_000);
        StreamExecutionEnvironment env = env(2);
        UsedSubtasks used = new UsedSubtasks();
        Observer observer =
                Observer.of(read(env, source(topic).setKeepKeyOrder(false)).map(used));

        awaitIn(start(env), () -> observer.count() == 3_000 && observer.lastTimer() > Click.timeOf(2_500));
        assertThat(used.since(1_000)).hasSize(2);
        assertThat(observer.late()).isEmpty();
    }

    @Test
    void timersGoOnFiringWhenASplitLeavesAChildWithNoMessagesOrNoMore() throws Exception {
        String topic = newTopic(1);
        StreamExecutionEnvironment env = env(2).enableCheckpointing(300);
        Observer observer = Observer.of(read(env, source(topic)));
        JobClient job = start(env);
        publish(topic, 0, 1_000);
        splitAll(topic);

        publishWithOneKey(topic, 1_000, 2_000);
        awaitIn(job, () -> observer.lastTimer() > Click.timeOf(1_700));
        publish(topic, 2_000, 2_200);
        publishWithOneKey(topic, 2_200, 3_000);
        awaitIn(job, () -> observer.lastTimer() > Click.timeOf(2_700));

        assertThat(observer.late()).isEmpty();
    }

    @Test
    void aSegmentThatMovesBetweenTwoPeriodicWatermarksTakesItsLastAlong() throws Exception {
        String topic = newTopic(1);
        splitAll(topic);
        publish(topic, 0, 1_000);
        StreamExecutionEnvironment env = checkpointedByHand(env(2));
        env.getConfig().setAutoWatermarkInterval(Duration.ofHours(1).toMillis());
        Observer observer = Observer.of(read(env, source(topic)));
        JobClient job = start(env);
        awaitIn(job, () -> observer.count() == 1_000);

        checkpoint(job);

        awaitIn(job, () -> observer.lastTimer() > Click.timeOf(700));
    }

    @Test
    @Tag("slow")
    void aSegmentThatAnOpenTransactionHidesIsNotQuiet() throws Exception {
        String topic = newTopic(1);
        splitAll(topic);
        StreamExecutionEnvironment env = env(1);
        Observer observer = Observer.of(read(env, source(topic)));
        JobClient job = start(env);
        try (V5ClientAdapter transactional = V5ClientAdapter.builder(PulsarClient.builder()
                                .serviceUrl(pulsar.serviceUrl())
                                .enableTransaction(true))
                        .clientApi(ClientApi.V5)
                        .build();
                Producer<byte[]> producer =
                        transactional.newProducer().topic(topic).create()) {
            Transaction open = transactional
                    .newTransaction()
                    .withTransactionTimeout(5, MINUTES)
                    .build()
                    .get();
            producer.newMessage(open)
                    .key("hot")
                    .eventTime(Click.timeOf(0))
                    .value("0".getBytes(UTF_8))
                    .send();
            publish(topic, 1, 1_000);
            awaitIn(job, () -> observer.count() > 0);

            await().during(Duration.ofSeconds(9)).atMost(PATIENCE).until(() -> observer.lastTimer() == Long.MIN_VALUE);
            open.commit().get();
        }

        awaitIn(job, () -> observer.count() == 1_000 && observer.lastTimer() > Click.timeOf(500));
        assertThat(observer.late()).isEmpty();
    }

    @Test
    void aSourceWhoseSegmentsAreAllIdleLetsAnotherMoveTheWatermark() throws Exception {
        String busy = newTopic(1);
        publish(busy, 0, 1_000);
        StreamExecutionEnvironment env = env(3).enableCheckpointing(500);
        DataStream<Integer> idle =
                env.fromSource(source(newTopic(1)).build(), watermarks().withIdleness(Duration.ofSeconds(1)), "idle");
        Observer observer = Observer.of(read(env, source(busy)).union(idle));

        awaitIn(start(env), () -> observer.lastTimer() > Click.timeOf(500));
    }

    private void splitAll(String topic) throws PulsarAdminException {
        for (long segment : pulsar.topics().activeSegments(topic)) {
            pulsar.admin().scalableTopics().splitSegment(topic, segment);
        }
    }

    private void publishWithOneKey(String topic, int from, int to) throws IOException {
        publish(topic, from, to, number -> "hot");
    }
}
