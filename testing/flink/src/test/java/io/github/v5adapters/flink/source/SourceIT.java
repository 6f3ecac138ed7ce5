package io.github.v5adapters.flink.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.flink.Click;
import io.github.v5adapters.flink.FailOnce;
import io.github.v5adapters.flink.JobFixture;
import io.github.v5adapters.flink.Observer;
import io.github.v5adapters.flink.internal.Cluster;
import io.github.v5adapters.flink.internal.Position;
import io.github.v5adapters.flink.internal.PulsarSettings;
import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import io.github.v5adapters.testing.broker.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(BrokerExtension.class)
class SourceIT extends JobFixture {
    @BeforeEach
    void setUp(Pulsar broker) throws IOException {
        connect(broker);
    }

    @Test
    void windowsOverABacklogWithASplitAndAMergeAreExactWithoutCheckpoints() throws Exception {
        String topic = newTopic(4);
        publish(topic, 0, 8_000);
        pulsar.topics().split(topic);
        publish(topic, 8_000, 12_000);
        List<Long> active = pulsar.topics().activeSegments(topic);
        pulsar.admin().scalableTopics().mergeSegments(topic, active.get(1), active.get(2));
        publish(topic, 12_000, 21_000);
        StreamExecutionEnvironment env = env(2);
        DataStream<Integer> numbers = env.fromSource(source(topic).build(), watermarks(), "source");
        Observer observer = Observer.of(numbers);

        List<Integer> counts = numbers.map(number -> 1)
                .windowAll(TumblingEventTimeWindows.of(Duration.ofSeconds(10)))
                .reduce(Integer::sum)
                .executeAndCollect(20);

        assertThat(counts).hasSize(20).containsOnly(1_000);
        assertThat(observer.late()).isEmpty();
        assertThat(observer.outOfOrder()).isEmpty();
    }

    @Test
    void noRecordIsLateOrOutOfOrderThroughLiveSplitsAndMergesAndTimersFireWithSpareSubtasks() throws Exception {
        String topic = newTopic(2);
        StreamExecutionEnvironment env = env(3).enableCheckpointing(300);
        Observer observer = Observer.of(env.fromSource(source(topic).build(), watermarks(), "source"));
        JobClient job = start(env);
        publish(topic, 0, 2_000);
        awaitIn(job, () -> observer.lastTimer() > Click.timeOf(1_500));

        pulsar.topics().merge(topic);
        publish(topic, 2_000, 4_000);
        pulsar.topics().split(topic);
        publish(topic, 4_000, 6_000);
        pulsar.topics().split(topic);
        publish(topic, 6_000, 8_000);
        pulsar.topics().merge(topic);
        publish(topic, 8_000, 10_000);

        awaitIn(job, () -> observer.count() >= 10_000 && observer.lastTimer() > Click.timeOf(9_500));
        assertThat(observer.seen()).isEqualTo(range(0, 10_000));
        assertThat(observer.late()).isEmpty();
        assertThat(observer.outOfOrder()).isEmpty();
        awaitNoBacklog(job, topic);
    }

    @Test
    void onlyAMergeAcrossSubtasksWaitsForACheckpointAndItsWaitOutlastsIdleness() throws Exception {
        String topic = newTopic(2);
        StreamExecutionEnvironment env = checkpointedByHand(env(2));
        Duration idleness = Duration.ofSeconds(2);
        Observer observer =
                Observer.of(env.fromSource(source(topic).build(), watermarks().withIdleness(idleness), "source"));
        JobClient job = start(env);
        publish(topic, 0, 1_000);
        pulsar.topics().split(topic);
        awaitIn(job, () -> observer.count() == 1_000);
        pulsar.topics().split(topic);
        publish(topic, 1_000, 2_000);
        awaitIn(job, () -> observer.count() == 2_000);

        // The last two segments are on different subtasks. The first two go on, and would take the watermark along.
        List<Long> active = pulsar.topics().activeSegments(topic);
        pulsar.admin().scalableTopics().mergeSegments(topic, active.get(2), active.get(3));

        await().during(idleness.multipliedBy(2)).atMost(PATIENCE).until(() -> observer.count() == 2_000);
        publish(topic, 2_000, 4_000);
        awaitIn(job, () -> observer.count() > 2_000);
        await().during(idleness).atMost(PATIENCE).until(() -> observer.count() < 4_000);
        assertThat(observer.lastTimer()).isLessThan(Click.timeOf(2_000));
        checkpoint(job);

        awaitIn(job, () -> observer.count() == 4_000 && observer.lastTimer() > Click.timeOf(3_500));
        assertThat(observer.late())
                .allMatch(number -> number < 2_000, "from before the merge, when a slow start counts as idleness");
        assertThat(observer.outOfOrder()).isEmpty();
    }

    @Test
    void theEndOfABoundedStreamFiresItsLastTimers() throws Exception {
        String topic = newTopic(1);
        publish(topic, 0, 100);
        StreamExecutionEnvironment env = env(2);
        Observer observer = Observer.of(read(env, source(topic).setBounded(StopPosition.latest())));

        env.execute();

        assertThat(observer.lastTimer()).isEqualTo(Click.timeOf(99));
    }

    @Test
    void aQuietSegmentGoesIdle() throws Exception {
        String busy = newTopic(1);
        publish(busy, 0, 1_000);
        StreamExecutionEnvironment env = env(1);
        Observer observer = Observer.of(env.fromSource(
                source(busy, newTopic(1)).build(), watermarks().withIdleness(Duration.ofSeconds(1)), "source"));

        awaitIn(start(env), () -> observer.lastTimer() > Click.timeOf(500));
    }

    @Test
    void alignmentPausesASegmentThatIsAhead() throws Exception {
        String ahead = newTopic(1);
        String behind = newTopic(1);
        publish(behind, 0, 1_000);
        publish(ahead, 10_000, 11_000);
        StreamExecutionEnvironment env = env(1);
        WatermarkStrategy<Integer> aligned =
                watermarks().withWatermarkAlignment("group", Duration.ofSeconds(5), Duration.ofMillis(50));
        Observer observer = Observer.of(env.fromSource(source(ahead, behind).build(), aligned, "source"));
        JobClient job = start(env);
        awaitIn(job, () -> observer.count() == 2_000 && observer.lastTimer() > Click.timeOf(500));
        await().during(Duration.ofSeconds(2)).atMost(PATIENCE).until(() -> observer.count() == 2_000);

        publish(ahead, 11_000, 12_000);
        await().during(Duration.ofSeconds(1)).atMost(PATIENCE).until(() -> observer.count() == 2_000);
        pulsar.topics().split(behind);
        publish(behind, 12_000, 13_000);

        awaitIn(job, () -> observer.count() == 4_000);
    }

    @Test
    void anOlderSavepointRestoresExactlyAtAnotherParallelismAndSpreadsTheSegments() throws Exception {
        String topic = retained(newTopic(1));
        publish(topic, 0, 500);
        pulsar.topics().split(topic);
        publish(topic, 500, 1_000);
        StreamExecutionEnvironment first = env(1).enableCheckpointing(200);
        Observer before = Observer.of(read(first, source(topic)));
        JobClient job = start(first);
        awaitIn(job, () -> before.count() == 1_000);
        String older = savepoint(job);
        publish(topic, 1_000, 2_000);
        pulsar.topics().split(topic);
        publish(topic, 2_000, 3_000);
        awaitIn(job, () -> before.count() == 3_000);
        awaitNoBacklog(job, topic);
        job.cancel().get();

        StreamExecutionEnvironment second = env(2, older).enableCheckpointing(200);
        UsedSubtasks used = new UsedSubtasks();
        Observer after = Observer.of(read(second, source(topic)).map(used));
        awaitIn(start(second), () -> after.count() >= 2_000);

        assertThat(after.seen()).isEqualTo(range(1_000, 3_000));
        assertThat(after.outOfOrder()).isEmpty();
        assertThat(used.since(0)).containsExactlyInAnyOrder(0, 1);
    }

    @Test
    void aTaskFailureAroundASplitRepeatsNothingInState() throws Exception {
        String topic = newTopic(2);
        publish(topic, 0, 1_000);
        StreamExecutionEnvironment env = restarting(checkpointedByHand(env(2)));
        FailOnce failure = new FailOnce(2_500, 2_901);
        Observer observer = Observer.of(read(env, source(topic)).map(failure));
        JobClient job = start(env);
        awaitIn(job, () -> observer.count() == 1_000);
        checkpoint(job);
        awaitNoBacklog(job, topic);

        publish(topic, 1_000, 2_000);
        pulsar.topics().split(topic);
        publish(topic, 2_000, 3_000);

        awaitIn(
                job,
                () -> failure.hasFailedAtEach()
                        && observer.seen().stream().distinct().count() == 3_000);
        assertThat(observer.seen().subList(0, 1_001)).isEqualTo(range(0, 1_001));
        assertThat(observer.outOfOrder()).isEmpty();
        assertThat(pulsar.topics().backlog(topic, SUBSCRIPTION))
                .as("what no checkpoint holds")
                .isPositive();
    }

    @Test
    void aBatchJobReadsBetweenTwoTimesOrUpToTheLatest() throws Exception {
        String topic = newTopic(2);
        publish(topic, 0, 300);
        long from = nextMillisecond();
        publish(topic, 300, 600);
        pulsar.topics().split(topic);
        publish(topic, 600, 900);
        long to = nextMillisecond();
        publish(topic, 900, 1_200);

        assertThat(batch(source(topic)
                        .setStartPosition(StartPosition.timestamp(from))
                        .setBounded(StopPosition.timestamp(to))))
                .isEqualTo(range(300, 900));
        assertThat(batch(source(topic)
                        .setStartPosition(StartPosition.timestamp(to))
                        .setBounded(StopPosition.latest())))
                .isEqualTo(range(900, 1_200));
        assertThat(batch(source(topic, newTopic(1)).setBounded(StopPosition.timestamp(Long.MAX_VALUE))))
                .isEqualTo(range(0, 1_200));
    }

    @Test
    void latestSkipsWhatIsStoredAndTheNextJobGoesOnFromTheSubscription() throws Exception {
        String topic = newTopic(2);
        publish(topic, 0, 300);
        pulsar.topics().split(topic);
        publish(topic, 300, 600);
        StreamExecutionEnvironment env = env(2).enableCheckpointing(200);
        Observer observer = Observer.of(read(env, source(topic).setStartPosition(StartPosition.latest())));
        JobClient job = start(env);
        awaitNoBacklog(job, topic);
        publish(topic, 600, 900);
        awaitIn(job, () -> observer.count() >= 300);
        stop(job);
        await().atMost(PATIENCE).until(() -> hasNoConsumer(topic));
        publish(topic, 900, 903);

        assertThat(observer.seen()).isEqualTo(range(600, 900));
        assertThat(batch(source(topic)
                        .setStartPosition(StartPosition.subscription())
                        .setBounded(StopPosition.latest())))
                .isEqualTo(range(900, 903));
    }

    @Test
    void aStopAcknowledgesWhatItsSavepointHolds() throws Exception {
        String topic = newTopic(2);
        publish(topic, 0, 100);
        StreamExecutionEnvironment env = env(1);
        Observer observer = Observer.of(read(env, source(topic)));
        JobClient job = start(env);
        awaitIn(job, () -> observer.count() == 100);

        stop(job);

        await().atMost(PATIENCE).until(() -> pulsar.topics().backlog(topic, SUBSCRIPTION) == 0);
    }

    @Test
    void aBoundedReadLeavesAStoppedJobsSubscriptionAsItIs() throws Exception {
        String topic = newTopic(1);
        publish(topic, 0, 1_000);
        pulsar.topics().split(topic);
        publish(topic, 1_000, 3_000);
        long backlog = pulsar.topics().backlog(topic, SUBSCRIPTION);

        assertThat(read(env(2).enableCheckpointing(50), source(topic).setBounded(StopPosition.latest()))
                        .executeAndCollect(10_000))
                .hasSize(3_000);
        assertThat(pulsar.topics().backlog(topic, SUBSCRIPTION)).isEqualTo(backlog);
    }

    @Test
    void aPositionInsideABatchGoesOnWithItsNextMessage() throws Exception {
        String topic = newTopic(1);
        List<CompletableFuture<MessageId>> sends = new ArrayList<>();
        try (var producer = client.newProducer()
                .topic(topic)
                .batchingMaxPublishDelay(1, TimeUnit.HOURS)
                .create()) {
            range(0, 10)
                    .forEach(n -> sends.add(producer.newMessage()
                            .key("k")
                            .value(new byte[] {n.byteValue()})
                            .sendAsync()));
            producer.flush();
        }
        MessageIdAdv fourth = (MessageIdAdv) sends.get(3).get();
        Position inside = new Position(fourth.getLedgerId(), fourth.getEntryId(), fourth.getBatchIndex(), 10);
        SegmentSplit split =
                SegmentSplit.of(topic, client.segments(topic).get().get(0), inside, Position.endOf(fourth));

        assertThat(readToItsStop(split)).isEqualTo(range(4, 10));
    }

    @Test
    void aPulsarSchemaDecodesSeveralTopicsAndTheDeserializerSeesTheWholeMessage() throws Exception {
        List<String> topics = List.of(newTopic(1), newTopic(2));
        for (String topic : topics) {
            try (var producer = client.newProducer(Schema.INT64).topic(topic).create()) {
                producer.newMessage()
                        .key("k")
                        .property("p", "v")
                        .eventTime(42)
                        .value(7L)
                        .send();
            }
        }
        ScalableTopicSource<String> source = ScalableTopicSource.<String>builder()
                .setServiceUrl(pulsar.serviceUrl())
                .setTopics(topics)
                .setBounded(StopPosition.latest())
                .setDeserializer(
                        () -> Schema.INT64,
                        (message, out) -> out.collect(
                                message.getTopicName() + " " + message.getKey() + " " + message.getProperties() + " "
                                        + message.getEventTime() + " " + (message.getValue() + 1)),
                        Types.STRING)
                .build();

        assertThat(env(2).fromSource(source, WatermarkStrategy.noWatermarks(), "source")
                        .executeAndCollect(9))
                .containsExactlyInAnyOrder(topics.get(0) + " k {p=v} 42 8", topics.get(1) + " k {p=v} 42 8");
    }

    @Test
    void aMissingTopicFailsTheJobAndIsNotCreated() {
        String topic = Topics.newName("topic");

        assertThatThrownBy(() -> batch(source(topic).setBounded(StopPosition.latest())))
                .hasStackTraceContaining("Cannot read '" + topic + "'");
        assertThatThrownBy(client.segments(topic)::get)
                .hasCauseInstanceOf(PulsarClientException.TopicDoesNotExistException.class);
    }

    private static List<Integer> batch(ScalableTopicSource.Builder<Integer> source) throws Exception {
        StreamExecutionEnvironment env = env(2).setRuntimeMode(RuntimeExecutionMode.BATCH);
        return read(env, source).executeAndCollect(10_000).stream().sorted().toList();
    }

    private List<Integer> readToItsStop(SegmentSplit split) {
        SourceSettings settings = new SourceSettings(
                new Cluster(pulsar.serviceUrl(), PulsarSettings.ofClient()),
                null,
                false,
                List.of(split.topic()),
                null,
                Duration.ofHours(1),
                null,
                StartPosition.earliest(),
                StopPosition.latest(),
                1_000,
                true,
                true);
        OpenSegment<byte[]> segment = new OpenSegment<>(split, settings, client, Schema.BYTES, () -> {});
        List<Integer> read = new ArrayList<>();

        await().atMost(PATIENCE).until(() -> {
            for (Message<byte[]> message = segment.poll(); message != null; message = segment.poll()) {
                read.add((int) message.getValue()[0]);
            }
            return segment.isFinished();
        });

        return read;
    }

    private static long nextMillisecond() {
        long next = System.currentTimeMillis() + 1;
        await().until(() -> System.currentTimeMillis() >= next);
        return next;
    }
}
