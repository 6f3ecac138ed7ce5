package io.github.v5adapters.flink.sink;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.flink.Click;
import io.github.v5adapters.flink.FailOnce;
import io.github.v5adapters.flink.JobFixture;
import io.github.v5adapters.flink.OwnBroker;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** What needs a broker of its own: a restart, and a coordinator that soon times out and forgets. */
@Execution(ExecutionMode.SAME_THREAD)
@Tag("slow")
class BrokerFaultsIT extends JobFixture {
    @RegisterExtension
    static final OwnBroker OWN = new OwnBroker(Map.of(
            "transactionCoordinatorScalableTopicsTimeoutSweepIntervalSeconds", "1",
            "transactionCoordinatorScalableTopicsGcIntervalSeconds", "1",
            "transactionCoordinatorScalableTopicsGcRetentionSeconds", "3"));

    @BeforeEach
    void setUp() throws IOException {
        connect(OWN.pulsar());
    }

    @Test
    void aKeyedCountIsExactlyOnceThroughSplitsMergesFailuresABrokerRestartAndARescale() throws Exception {
        String input = newTopic(2);
        String output = retained(pulsar.topics().create(2));
        FailOnce failures = new FailOnce(2_500, 4_500);
        List<String> counts = new ArrayList<>();
        try (Reader<String> reader = client.newReader(Schema.STRING)
                .topic(output)
                .startMessageId(MessageId.earliest)
                .create()) {
            publish(input, 0, 1_000);
            JobClient job = count(env(2), input, output, failures);
            readUpTo(1_000, job, reader, counts);
            publish(input, 1_000, 2_000);
            pulsar.topics().split(input);
            pulsar.topics().split(output);
            publish(input, 2_000, 3_000);
            List<Long> active = pulsar.topics().activeSegments(input);
            pulsar.admin().scalableTopics().mergeSegments(input, active.get(1), active.get(2));
            publish(input, 3_000, 5_000);
            pulsar.topics().merge(output);
            readUpTo(5_000, job, reader, counts);

            publish(input, 5_000, 7_000);
            OWN.broker().restart();
            publish(input, 7_000, 8_000);
            readUpTo(8_000, job, reader, counts);
            String savepoint = stop(job);

            publish(input, 8_000, 9_000);
            pulsar.topics().split(input);
            job = count(env(3, savepoint), input, output, failures);
            publish(input, 9_000, 10_000);
            readUpTo(10_000, job, reader, counts);
            awaitNoBacklog(job, input);
            assertThat(reader.hasMessageAvailable()).isFalse();
        }

        assertThat(failures.hasFailedAtEach()).isTrue();
        Map<String, List<String>> expected = range(0, 10_000).stream()
                .map(n -> Click.keyOf(n) + " " + n + " " + (n / Click.KEYS + 1))
                .collect(Collectors.groupingBy(line -> line.split(" ", 2)[0]));
        assertThat(counts.stream().collect(Collectors.groupingBy(line -> line.split(" ", 2)[0])))
                .isEqualTo(expected);
    }

    @Test
    void aTransactionThatTimedOutBeforeItsCommitFailsEvenOnceItIsForgotten() throws Exception {
        String topic = newTopic(1);
        try (Writers patient = new Writers(pulsar, topic, DeliveryGuarantee.EXACTLY_ONCE, Duration.ofHours(1));
                Writers hasty = new Writers(pulsar, topic, DeliveryGuarantee.EXACTLY_ONCE, Duration.ofSeconds(3))) {
            var writer = patient.start();
            PreparedTransaction committed = Writers.prepare(writer, "committed");
            patient.commit(committed, true);
            PreparedTransaction lost = Writers.prepare(hasty.start(), "lost");
            patient.commit(Writers.prepare(writer, "behind it"), true);
            assertThat(patient.read(client, 2)).containsExactly("committed", "behind it");

            assertThatThrownBy(() -> hasty.commit(lost, true))
                    .hasMessageContainingAll(lost.id().toString(), topic, "timed out");
            await().atMost(PATIENCE).until(() -> patient.commit(committed, true).wasCommittedBefore);
            await().atMost(PATIENCE)
                    .untilAsserted(() -> assertThatThrownBy(() -> hasty.commit(lost, true))
                            .hasMessageContainingAll("too old for the coordinator", "setFailOnDataLoss(false)"));
            assertThat(hasty.commit(lost, false).isGivenUp).isTrue();
        }
    }

    @Test
    void aCleanStopsTransactionIsKnownToBeCommittedAfterItIsForgottenAndItsSegmentDeleted() throws Exception {
        String topic = pulsar.topics().create(1);
        try (Writers writers = new Writers(pulsar, topic, DeliveryGuarantee.EXACTLY_ONCE, Duration.ofHours(1))) {
            var writer = writers.start();
            PreparedTransaction older = Writers.prepare(writer, "in an older savepoint");
            PreparedTransaction last = Writers.prepare(writer, "in the last one");
            writers.commit(older, true);
            writers.commit(last, true);
            await().atMost(PATIENCE).until(() -> writers.commit(last, true).wasCommittedBefore);
            pulsar.topics().split(topic);
            OWN.broker().collectSegments(topic);
            assertThat(client.segments(topic).get()).hasSize(2);

            assertThat(writers.commit(last, true).wasCommittedBefore).isTrue();
            assertThat(writers.commit(older, true).wasCommittedBefore).isTrue();
        }
    }

    private JobClient count(StreamExecutionEnvironment env, String input, String output, FailOnce failures)
            throws Exception {
        restarting(env).enableCheckpointing(300);
        env.fromSource(source(input).build(), WatermarkStrategy.noWatermarks(), "source")
                .uid("source")
                .map(failures)
                .map(n -> Tuple2.of(n, 1), Types.TUPLE(Types.INT, Types.INT))
                .keyBy(counted -> Click.keyOf(counted.f0), Types.STRING)
                .reduce((sum, next) -> Tuple2.of(next.f0, sum.f1 + 1))
                .uid("count")
                .sinkTo(ScalableTopicSink.<Tuple2<Integer, Integer>>builder()
                        .setServiceUrl(pulsar.serviceUrl())
                        .setTopic(output)
                        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                        .setSerializer(
                                () -> Schema.STRING,
                                (counted, message) -> message.key(Click.keyOf(counted.f0))
                                        .value(Click.keyOf(counted.f0) + " " + counted.f0 + " " + counted.f1))
                        .build())
                .uid("sink");
        return start(env);
    }

    private static void readUpTo(int total, JobClient job, Reader<String> reader, List<String> counts) {
        awaitIn(job, () -> {
            for (Message<String> next = reader.readNext(0, SECONDS);
                    next != null;
                    next = reader.readNext(20, MILLISECONDS)) {
                counts.add(next.getValue());
            }
            return counts.size() >= total;
        });
    }
}
