package io.github.v5adapters.flink.sink;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.flink.JobFixture;
import io.github.v5adapters.flink.Observer;
import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(BrokerExtension.class)
class SinkIT extends JobFixture {
    private String topic;

    @BeforeEach
    void setUp(Pulsar broker) throws Exception {
        connect(broker);
        topic = newTopic(2);
    }

    @ParameterizedTest
    @CsvSource({"NONE, false", "AT_LEAST_ONCE, false", "EXACTLY_ONCE, false", "EXACTLY_ONCE, true"})
    void keyPropertiesAndEventTimeComeFromTheRecord(DeliveryGuarantee guarantee, boolean isOverHttp) throws Exception {
        StreamExecutionEnvironment env = env(1).setRuntimeMode(RuntimeExecutionMode.BATCH);
        env.fromData(7L)
                .assignTimestampsAndWatermarks(
                        WatermarkStrategy.<Long>noWatermarks().withTimestampAssigner((number, none) -> 42))
                .sinkTo(ScalableTopicSink.<Long>builder()
                        .setServiceUrl(isOverHttp ? pulsar.webServiceUrl() : pulsar.serviceUrl())
                        .setTopic(topic)
                        .setDeliveryGuarantee(guarantee)
                        .setSerializer(
                                () -> Schema.INT64,
                                (number, message) -> message.key("k" + number)
                                        .property("p", "v")
                                        .value(number))
                        .build());
        env.execute();

        try (Reader<Long> reader = client.newReader(Schema.INT64)
                .topic(topic)
                .startMessageId(MessageId.earliest)
                .create()) {
            assertThat(reader.readNext(60, SECONDS))
                    .returns(7L, Message::getValue)
                    .returns("k7", Message::getKey)
                    .returns(42L, Message::getEventTime)
                    .returns(Map.of("p", "v"), Message::getProperties);
        }
    }

    @Test
    void aSendThatFailsFailsTheCheckpoint() throws Exception {
        try (Writers writers = new Writers(pulsar, topic, DeliveryGuarantee.AT_LEAST_ONCE, Duration.ofHours(1))) {
            var writer = writers.start();
            writer.write("x".repeat(6 << 20), Writers.NO_TIME);

            assertThatThrownBy(() -> writer.flush(false))
                    .hasMessageContaining(topic)
                    .hasCauseInstanceOf(PulsarClientException.InvalidMessageException.class);
        }
    }

    @Test
    void aRestartCommitsWhatTheCheckpointHoldsAndAbortsWhatADeadWriterLeft() throws Exception {
        try (Writers writers = new Writers(pulsar, topic, DeliveryGuarantee.EXACTLY_ONCE, Duration.ofHours(1))) {
            var dead = writers.start(); // it is not closed, as after a kill
            PreparedTransaction held = Writers.prepare(dead, "in the checkpoint");
            List<WriterState> state = dead.snapshotState(1);
            var unused = Writers.prepare(dead, "in a checkpoint that failed");
            var unusedState = dead.snapshotState(2);
            unused = Writers.prepare(dead, "in another");
            unusedState = dead.snapshotState(3);
            dead.write("still open", Writers.NO_TIME);
            dead.flush(false);
            pulsar.topics().split(topic);

            var restored = writers.start("redeployed", 1, state);
            writers.commit(held, true);
            writers.commit(held, true);
            writers.commit(Writers.prepare(restored, "after the restart"), true);

            assertThat(writers.read(client, 2)).containsExactly("in the checkpoint", "after the restart");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whatAWriterLeftBeforeItsFirstCheckpointIsAbortedAtTheRestart(boolean isFromSavepoint) throws Exception {
        try (Writers writers = new Writers(pulsar, topic, DeliveryGuarantee.EXACTLY_ONCE, Duration.ofHours(1))) {
            long checkpoint = isFromSavepoint ? 7 : 0;
            List<WriterState> state = isFromSavepoint ? writers.start().snapshotState(checkpoint) : List.of();
            var unused =
                    Writers.prepare(writers.start("job", checkpoint, state), "in a checkpoint that never completed");

            var restarted = writers.start(isFromSavepoint ? "redeployed" : "job", checkpoint, state);
            writers.commit(Writers.prepare(restarted, "after the restart"), true);

            assertThat(writers.read(client, 1)).containsExactly("after the restart");
        }
    }

    @Test
    void anotherJobsTransactionIsAbortedOnlyIfItsWriterIsGoneAndHadNotPreparedIt() throws Exception {
        try (Writers writers = new Writers(pulsar, topic, DeliveryGuarantee.EXACTLY_ONCE, Duration.ofHours(1))) {
            var living = writers.start();
            living.write("of a living writer", Writers.NO_TIME);
            living.flush(false);
            PreparedTransaction prepared = writers.killAfter("prepared", "left open");

            var next = writers.start();
            writers.commit(Writers.prepare(next, "of the next job"), true);
            writers.commit(prepared, true);
            writers.commit(living.prepareCommit().iterator().next(), true);

            assertThat(writers.read(client, 3)).containsExactly("of a living writer", "prepared", "of the next job");
        }
    }

    @Test
    void notesAreDroppedOnceTheirTransactionHasTimedOut() throws Exception {
        try (Writers writers = new Writers(pulsar, topic, DeliveryGuarantee.EXACTLY_ONCE, Duration.ofSeconds(5))) {
            var writer = writers.start();
            writers.commit(Writers.prepare(writer, "1"), true);
            String journal = topic.replace("topic:", "persistent:") + "-flink-open";
            assertThat(pulsar.topics().backlog(journal, "keep")).isEqualTo(2);

            await().atMost(PATIENCE).until(() -> {
                var unused = writer.snapshotState(1);
                return pulsar.topics().backlog(journal, "keep") == 0;
            });
        }
    }

    @Test
    void anAbortedTailDoesNotKeepASealedSegmentsBacklog() throws Exception {
        try (Writers writers = new Writers(pulsar, topic, DeliveryGuarantee.EXACTLY_ONCE, Duration.ofHours(1))) {
            var writer = writers.start();
            writers.commit(Writers.prepare(writer, "1"), true);
            writer.write("2", Writers.NO_TIME);
            writer.flush(false);
            writer.close();
        }
        pulsar.topics().merge(topic);
        publish(topic, 100, 200);
        StreamExecutionEnvironment env = env(1).enableCheckpointing(200);
        Observer observer = Observer.of(env.fromSource(source(topic).build(), watermarks(), "source"));
        JobClient job = start(env);

        awaitIn(job, () -> observer.count() >= 101);
        awaitNoBacklog(job, topic);
        assertThat(observer.seen()).hasSize(101).contains(1).doesNotContain(2);
    }

    @Test
    void aTransactionThatTimesOutBeforeItsCheckpointFailsIt() throws Exception {
        try (Writers writers = new Writers(pulsar, topic, DeliveryGuarantee.EXACTLY_ONCE, Duration.ofMillis(300))) {
            var writer = writers.start();

            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThatThrownBy(() -> {
                                writer.write("more", Writers.NO_TIME);
                                writer.flush(false);
                            })
                            .hasMessageContaining("raise the sink's transaction timeout"));
        }
    }
}
