package io.github.v5adapters.flink.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.flink.Click;
import io.github.v5adapters.flink.JobFixture;
import io.github.v5adapters.flink.Observer;
import io.github.v5adapters.flink.OwnBroker;
import java.io.IOException;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.common.policies.data.ScalableSubscriptionType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Restores on a broker with the default retention, which closes and deletes its ledgers at once. */
@Tag("slow")
class DeletedDataIT extends JobFixture {
    @RegisterExtension
    static final OwnBroker OWN = new OwnBroker(Map.of(
            "managedLedgerMaxEntriesPerLedger", "5",
            "managedLedgerMinLedgerRolloverTimeMinutes", "0",
            "retentionCheckIntervalInSeconds", "1"));

    @BeforeEach
    void setUp() throws IOException {
        connect(OWN.pulsar());
    }

    /** With no message before it, the savepoint has no position to miss. */
    @ParameterizedTest
    @ValueSource(ints = {0, 100})
    void goingBackToASavepointWhoseMessagesAreDeletedFailsAndNamesTheRetention(int before) throws Exception {
        String topic = pulsar.topics().create(1);
        Run run = run(source(topic), null);
        publishEach(topic, 0, before);
        run.await(before);
        String older = savepoint(run.job);
        publishEach(topic, before, before + 50);
        run.await(before + 50);
        awaitIn(run.job, () -> firstStored(topic) > before + 10);
        run.job.cancel().get();

        assertRefused(source(topic), older, "of '" + topic + "'");
        Run lenient = run(source(topic).setFailOnDataLoss(false), older);
        awaitIn(lenient.job, () -> lenient.observer.seen().contains(before + 49));
    }

    @Test
    void soDoesGoingBackToBeforeASplitWhoseChildHasLostItsBeginning() throws Exception {
        String topic = pulsar.topics().create(1);
        Run run = run(source(topic), null);
        String older = savepoint(run.job);
        pulsar.topics().split(topic);
        publishEach(topic, 0, 100);
        run.await(100);
        awaitIn(run.job, () -> firstStored(topic) > 10);
        run.job.cancel().get();

        assertRefused(source(topic), older, "the first messages of segment");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 100})
    void soDoesGoingBackToASegmentThatHasBeenReadAndDeleted(int before) throws Exception {
        String topic = pulsar.topics().create(1);
        Run run = run(source(topic), null);
        publish(topic, 0, before);
        run.await(before);
        String older = savepoint(run.job);
        publish(topic, before, 200);
        pulsar.topics().split(topic);
        publish(topic, 200, 300);
        awaitIn(run.job, () -> {
            OWN.broker().collectSegments(topic);
            return run.observer.count() == 300 && client.segments(topic).get().size() == 2;
        });
        run.job.cancel().get();

        assertRefused(source(topic), older, " of '" + topic + "'");
        Run lenient = run(source(topic).setFailOnDataLoss(false), older);
        lenient.await(100);
        assertThat(lenient.observer.seen()).isEqualTo(range(200, 300));
    }

    /** With no message at all the broker deletes the segments, and else the job keeps them. */
    @ParameterizedTest
    @ValueSource(ints = {0, 100})
    void aStoppedJobRestoresAfterItsTopicHasSplitAndMerged(int before) throws Exception {
        String topic = pulsar.topics().create(2);
        Run run = run(source(topic), null);
        publishEach(topic, 0, before);
        run.await(before);
        awaitNoBacklog(run.job, topic);
        String savepoint = stop(run.job);
        pulsar.topics().merge(topic);
        pulsar.topics().split(topic);
        for (int generation = 0; generation < 3; generation++) {
            OWN.broker().collectSegments(topic);
        }
        assertThat(client.segments(topic).get()).hasSize(before == 0 ? 2 : 5);
        publish(topic, before, before + 100);

        Run restored = run(source(topic), savepoint);
        restored.await(100);

        assertThat(restored.observer.seen()).isEqualTo(range(before, before + 100));
        awaitIn(restored.job, () -> {
            OWN.broker().collectSegments(topic);
            return client.segments(topic).get().size() == 2;
        });
    }

    @Test
    void aSubscriptionThatAnOperatorRecordsRestoresWithNoWebServiceUrl() throws Exception {
        String topic = newTopic(2);
        pulsar.admin()
                .scalableTopics()
                .createSubscription(topic, SUBSCRIPTION + "-restore", ScalableSubscriptionType.QUEUE);
        var source = ScalableTopicSource.<Integer>builder()
                .setServiceUrl(pulsar.serviceUrl())
                .setSubscriptionMadeByAdmin(true)
                .setTopics(topic)
                .setSubscription(SUBSCRIPTION)
                .setDeserializer(
                        (message, out) -> out.collect(Integer.valueOf(new String(message.getValue(), UTF_8))),
                        Types.INT);
        Run run = run(source, null);
        publish(topic, 0, 100);
        run.await(100);
        String savepoint = stop(run.job);
        pulsar.topics().merge(topic);
        OWN.broker().collectSegments(topic);
        publishEach(topic, 100, 200);

        Run restored = run(source, savepoint);
        restored.await(100);
        assertThat(restored.observer.seen()).isEqualTo(range(100, 200));
        awaitNoBacklog(restored.job, topic);
        restored.job.cancel().get();
        await().atMost(PATIENCE).until(() -> hasNoConsumer(topic));

        assertRefused(source, savepoint, "no web service URL");
    }

    @Test
    void aFirstMessageWhoseChunksSpanLedgersIsNoSignOfLoss() throws Exception {
        String topic = newTopic(1);
        try (Producer<byte[]> producer = client.newProducer()
                .topic(topic)
                .enableBatching(false)
                .enableChunking(true)
                .chunkMaxMessageSize(1)
                .create()) {
            producer.send("1234567".getBytes(UTF_8));
        }

        Run run = run(source(topic), null);
        run.await(1);

        assertThat(run.observer.seen()).containsExactly(1_234_567);
    }

    private record Run(JobClient job, Observer observer) {
        void await(int count) {
            awaitIn(job, () -> observer.count() >= count);
        }
    }

    private Run run(ScalableTopicSource.Builder<Integer> source, @Nullable String savepoint) throws Exception {
        StreamExecutionEnvironment env = env(1, savepoint).enableCheckpointing(200);
        Observer observer = Observer.of(read(env, source));
        JobClient job = start(env);
        checkpoint(job);
        return new Run(job, observer);
    }

    private void assertRefused(ScalableTopicSource.Builder<Integer> source, String savepoint, String hint)
            throws Exception {
        StreamExecutionEnvironment env = env(1, savepoint);
        Observer observer = Observer.of(read(env, source));

        assertThatThrownBy(() -> start(env).getJobExecutionResult().get(1, MINUTES))
                .hasStackTraceContaining(hint)
                .hasStackTraceContaining("set-retention");
        assertThat(observer.seen()).isEmpty();
    }

    /** Gives each message an entry of its own. */
    private void publishEach(String topic, int from, int to) throws IOException {
        try (Producer<byte[]> producer = client.newProducer().topic(topic).create()) {
            for (int number = from; number < to; number++) {
                producer.newMessage()
                        .key(Click.keyOf(number))
                        .value(Integer.toString(number).getBytes(UTF_8))
                        .send();
            }
        }
    }

    private int firstStored(String topic) throws IOException {
        try (Reader<byte[]> reader = client.newReader()
                .topic(topic)
                .startMessageId(MessageId.earliest)
                .create()) {
            return Integer.parseInt(new String(reader.readNext(1, MINUTES).getValue(), UTF_8));
        }
    }
}
