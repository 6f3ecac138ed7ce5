package io.github.v5adapters.flink.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.flink.JobFixture;
import io.github.v5adapters.flink.Observer;
import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import io.github.v5adapters.testing.broker.Topics;
import java.io.IOException;
import java.io.Serial;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Pattern;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.impl.TypedMessageBuilderImpl;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Patterns, classic topics, chunks and the backlog. */
@ExtendWith(BrokerExtension.class)
class InputsIT extends JobFixture {
    @BeforeEach
    void setUp(Pulsar broker) throws IOException {
        connect(broker);
    }

    @Test
    void aPatternReadsLaterTopicsFromTheirBeginningAlsoAfterARestore() throws Exception {
        String prefix = Topics.newName("topic");
        create(prefix + "-a", 0, 100);
        create(prefix + "other", 900, 1_000);
        ScalableTopicSource.Builder<Integer> source = source().setTopicPattern(Pattern.compile(prefix + "-.*"))
                .setDiscoveryInterval(Duration.ofMillis(200))
                .setStartPosition(StartPosition.latest());
        StreamExecutionEnvironment first = env(2).enableCheckpointing(200);
        Observer before = Observer.of(read(first, source));
        JobClient job = start(first);
        checkpoint(job);
        create(prefix + "-b", 100, 200);
        awaitIn(job, () -> before.count() >= 100);
        String savepoint = stop(job);
        create(prefix + "-c", 200, 300);
        publish(prefix + "-a", 300, 400);

        StreamExecutionEnvironment second = env(2, savepoint);
        Observer after = Observer.of(read(second, source));
        awaitIn(start(second), () -> after.count() >= 200);

        assertThat(before.seen()).isEqualTo(range(100, 200));
        assertThat(after.seen()).isEqualTo(range(200, 400));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2})
    void aClassicTopicIsFollowedThroughItsMigrationAndThenUnderItsNewName(int partitions) throws Exception {
        String classic = Topics.newName("persistent");
        String scalable = classic.replace("persistent:", "topic:");
        if (partitions == 0) {
            pulsar.admin().topics().createNonPartitionedTopic(classic);
        } else {
            pulsar.admin().topics().createPartitionedTopic(classic, partitions);
        }
        StreamExecutionEnvironment first = env(2).enableCheckpointing(200);
        Observer before = Observer.of(read(first, source(classic)));
        JobClient job = start(first);
        checkpoint(job);
        publish(classic, 0, 1_000);
        awaitIn(job, () -> before.count() == 1_000 && pendingRecords(job) == 0);
        String beforeMigration = stop(job);
        publish(classic, 1_000, 2_000);

        StreamExecutionEnvironment second = env(2, beforeMigration).enableCheckpointing(200);
        Observer during = Observer.of(read(second, source(classic)));
        JobClient next = start(second);
        awaitIn(next, () -> during.count() == 1_000);
        publish(classic, 2_000, 3_000);
        pulsar.admin().scalableTopics().migrateToScalable(classic, false);
        publish(scalable, 3_000, 4_000);
        awaitIn(next, () -> during.count() >= 3_000);
        String afterMigration = stop(next);
        publish(scalable, 4_000, 5_000);

        StreamExecutionEnvironment third = env(2, afterMigration).enableCheckpointing(200);
        Observer after = Observer.of(read(third, source(scalable)));
        JobClient last = start(third);
        awaitIn(last, () -> after.count() >= 1_000);
        awaitNoBacklog(last, scalable);

        assertThat(during.seen()).isEqualTo(range(1_000, 4_000));
        assertThat(during.outOfOrder()).isEmpty();
        assertThat(after.seen()).isEqualTo(range(4_000, 5_000));
    }

    @Test
    void aClassicTopicsNewPartitionIsFoundAndItsMessagesNameIt() throws Exception {
        String partitioned = Topics.newName("persistent");
        String plain = Topics.newName("persistent");
        pulsar.admin().topics().createPartitionedTopic(partitioned, 1);
        pulsar.admin().topics().createNonPartitionedTopic(plain);
        StreamExecutionEnvironment env = env(1);
        var source = ScalableTopicSource.<String>builder()
                .setServiceUrl(pulsar.serviceUrl())
                .setWebServiceUrl(pulsar.webServiceUrl())
                .setTopics(partitioned, plain)
                .setSubscription(SUBSCRIPTION)
                .setDiscoveryInterval(Duration.ofMillis(200))
                .setDeserializer((message, out) -> out.collect(message.getTopicName()), Types.STRING);
        try (var names = env.fromSource(source.build(), WatermarkStrategy.noWatermarks(), "source")
                .executeAndCollect()) {
            await().atMost(PATIENCE)
                    .until(() -> pulsar.admin().topics().getSubscriptions(plain).contains(SUBSCRIPTION));
            publish(plain, 0, 1);
            assertThat(names.next()).isEqualTo(plain);
            pulsar.admin().topics().updatePartitionedTopic(partitioned, 2);
            try (var producer = pulsar.v4()
                    .newProducer()
                    .topic(partitioned + "-partition-1")
                    .create()) {
                producer.send(new byte[0]);
            }
            assertThat(names.next()).isEqualTo(partitioned + "-partition-1");
        }
    }

    @Test
    void pendingRecordsCountsBatchesAndSegmentsThatHaveNotStarted() throws Exception {
        String topic = newTopic(1);
        publish(topic, 0, 10_000);
        pulsar.topics().split(topic);
        publish(topic, 10_000, 20_000);
        StreamExecutionEnvironment env = env(2);
        Gate gate = new Gate(5_000);
        Observer observer = Observer.of(read(env, source(topic)).map(gate));
        JobClient job = start(env);

        awaitIn(job, () -> gate.isReached() && pendingRecords(job) > 0);
        assertThat(pendingRecords(job)).isBetween(7_000L, 45_000L);
        gate.open();

        awaitIn(job, () -> observer.count() == 20_000 && pendingRecords(job) == 0);
    }

    /** The first chunk of one message lies before the last message that the savepoint holds. */
    @Test
    void aRestoreBetweenInterleavedChunksMissesNoMessage() throws Exception {
        String topic = newTopic(1);
        try (Producer<byte[]> slow =
                client.newProducer().topic(topic).enableBatching(false).create()) {
            StreamExecutionEnvironment first = env(1).enableCheckpointing(200);
            Observer before = Observer.of(read(first, source(topic)));
            JobClient job = start(first);
            sendChunk(slow, 0, "1");
            publish(topic, 0, 10);
            awaitIn(job, () -> before.count() == 10);
            String savepoint = stop(job);
            sendChunk(slow, 1, "0");
            publish(topic, 11, 12);

            StreamExecutionEnvironment second = env(1, savepoint);
            Observer after = Observer.of(read(second, source(topic)));
            awaitIn(start(second), () -> after.seen().contains(11));
            assertThat(after.seen()).containsExactly(10, 11);
        }
    }

    private static void sendChunk(Producer<byte[]> producer, int index, String text) throws IOException {
        var chunk = (TypedMessageBuilderImpl<byte[]>) producer.newMessage();
        chunk.getMetadataBuilder()
                .setUuid("torn-1")
                .setChunkId(index)
                .setNumChunksFromMsg(2)
                .setTotalChunkMsgSize(2);
        chunk.value(text.getBytes(UTF_8)).send();
    }

    private void create(String topic, int from, int to) throws Exception {
        pulsar.admin().scalableTopics().createScalableTopic(topic, 2);
        publish(topic, from, to);
    }

    /** Slows its task down to a crawl at one number, and still lets it take its mail. */
    private static final class Gate implements MapFunction<Integer, Integer> {
        @Serial
        private static final long serialVersionUID = 1;

        private static final CountDownLatch OPEN = new CountDownLatch(1);
        private static volatile boolean reached;

        private final int from;

        Gate(int from) {
            this.from = from;
        }

        boolean isReached() {
            return reached;
        }

        void open() {
            OPEN.countDown();
        }

        @Override
        public Integer map(Integer number) throws InterruptedException {
            if (number >= from) {
                reached = true;
                var unused = OPEN.await(50, MILLISECONDS);
            }
            return number;
        }
    }
}
