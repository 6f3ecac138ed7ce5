package io.github.v5adapters.flink.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.producer.V5ProducerAdapter;
import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.common.policies.data.ScalableSubscriptionType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What only separate processes show. The jar for SQL is in the cluster's class path, beside the jobs that bundle their own. */
@ExtendWith(BrokerExtension.class)
class ClusterIT {
    private static final int KEYS = 50;
    private static final Path SQL_JAR = FlinkCluster.TARGET.resolve("v5-flink-sql.jar");

    private final Map<String, List<String>> written = new TreeMap<>();
    private Pulsar pulsar;
    private V5ClientAdapter client;
    private String input;
    private String output;
    private V5ProducerAdapter<byte[]> producer;
    private Reader<byte[]> reader;
    private int published;

    @BeforeEach
    void connect(Pulsar broker) throws IOException {
        pulsar = broker;
        client = V5ClientAdapter.builder(PulsarClient.builder().serviceUrl(broker.serviceUrl()))
                .build();
    }

    @AfterEach
    void disconnect() throws IOException {
        client.close();
    }

    @Test
    void windowsAreWholeWhenSegmentsMergeWhileRowsFlow() throws Exception {
        try (FlinkCluster cluster = new FlinkCluster(SQL_JAR)) {
            for (int run = 0; run < Integer.getInteger("cluster.runs"); run++) {
                createTopics(4);
                String job = cluster.sql(
                        "SET 'parallelism.default' = '4';\nSET 'execution.checkpointing.interval' = '5 s';\n"
                                + tables("at-least-once") + """
                        INSERT INTO counts SELECT CAST(window_start AS STRING), CAST(COUNT(*) AS STRING)
                        FROM TUMBLE(TABLE clicks, DESCRIPTOR(clicked), INTERVAL '10' SECOND) GROUP BY window_start, window_end;
                        """);
                cluster.awaitRunning(job);
                for (int merges = 0; merges < 3; merges++) {
                    publish(6_400);
                    pulsar.topics().merge(input);
                }
                publish(6_400);

                await().atMost(FlinkCluster.PATIENCE).until(() -> read() >= 25);
                assertThat(written.values()).as("run %d", run).hasSize(25).containsOnly(List.of("1000"));
                assertThat(cluster.failures(job)).isEmpty();
                cluster.cancel(job);
            }
        }
    }

    @Test
    void aKeyedCountIsExactThroughKillsSplitsMergesAndARescale() throws Exception {
        createTopics(1);
        try (FlinkCluster cluster = new FlinkCluster(SQL_JAR)) {
            String job = count(cluster, "--parallelism", "3", "-Dexecution.checkpointing.interval=1s");
            publishAndAwaitCounts(2_000);
            for (int round = 0; round < 2; round++) {
                pulsar.topics().split(input);
                publish(2_000);
                pulsar.topics().split(input);
                pulsar.topics().split(output);
                publish(2_000);
                cluster.killTaskManager(round);
                pulsar.topics().merge(input);
                publishAndAwaitCounts(2_000);
            }
            String savepoint = cluster.stop(job);
            pulsar.topics().split(input);
            pulsar.topics().merge(output);
            publish(2_000);

            // This deployment writes, and is killed with its whole cluster before its first checkpoint.
            long stored = pulsar.topics().backlog(output, "keep");
            count(
                    cluster,
                    "--parallelism",
                    "3",
                    "--fromSavepoint",
                    savepoint,
                    "-Dexecution.checkpointing.interval=1h",
                    "-Dexecution.checkpointing.min-pause=1h");
            await().atMost(FlinkCluster.PATIENCE).until(() -> pulsar.topics().backlog(output, "keep") > stored);
            cluster.close();
            try (FlinkCluster next = new FlinkCluster(SQL_JAR)) {
                count(
                        next,
                        "--parallelism",
                        "4",
                        "--fromSavepoint",
                        savepoint,
                        "-Dexecution.checkpointing.interval=1s");
                pulsar.topics().merge(input);
                publishAndAwaitCounts(2_000);
            }
        }
    }

    @Test
    void eightSubmissionsLeaveNoThreadsAndPileUpNoClassLoaders() throws Exception {
        createTopics(2);
        try (FlinkCluster cluster = new FlinkCluster(SQL_JAR)) {
            String savepoint = null;
            for (int submission = 0; submission < 8; submission++) {
                List<String> options =
                        new ArrayList<>(List.of("--parallelism", "4", "-Dexecution.checkpointing.interval=500ms"));
                options.addAll(savepoint == null ? List.of() : List.of("--fromSavepoint", savepoint));
                String job = count(cluster, options.toArray(String[]::new));
                publishAndAwaitCounts(200);
                savepoint = cluster.stop(job);
            }

            await().atMost(Duration.ofSeconds(90))
                    .pollInterval(Duration.ofSeconds(2))
                    .untilAsserted(() -> {
                        cluster.diagnose("GC.run");
                        assertThat(cluster.diagnose("VM.classloader_stats"))
                                .allSatisfy(loaders -> assertThat(
                                                loaders.lines().filter(line -> line.endsWith("ChildFirstClassLoader")))
                                        .as("the JDK itself keeps up to three")
                                        .hasSizeLessThan(4));
                    });
            assertThat(cluster.diagnose("Thread.print"))
                    .allSatisfy(threads -> assertThat(threads.lines().filter(line -> line.matches("\"(pulsar|v5-).*")))
                            .isEmpty());
        }
    }

    @Test
    void aSavepointOfTheLastReleaseRestores() throws Exception {
        createTopics(2);
        String script = "SET 'parallelism.default' = '2';\nSET 'execution.checkpointing.interval' = '1 s';\n"
                + tables("exactly-once") + """
                INSERT INTO counts SELECT who, CAST(COUNT(*) OVER (PARTITION BY who ORDER BY seen) AS STRING) FROM clicks;
                """;
        String savepoint;
        try (FlinkCluster released = new FlinkCluster(FlinkCluster.TARGET.resolve("released/lib/v5-flink/*"))) {
            String job = released.sql(script);
            publishAndAwaitCounts(2_000);
            pulsar.topics().split(input);
            publish(2_000);
            savepoint = released.stop(job);
        }
        publish(2_000);

        try (FlinkCluster upgraded = new FlinkCluster(SQL_JAR)) {
            String job = upgraded.sql("SET 'execution.state-recovery.path' = '" + savepoint + "';\n" + script);
            pulsar.topics().merge(input);
            publishAndAwaitCounts(2_000);
            assertThat(upgraded.failures(job)).isEmpty();
        }
    }

    private void createTopics(int segments) throws Exception {
        input = pulsar.topics().create(segments);
        output = pulsar.topics().create(1);
        pulsar.admin().scalableTopics().createSubscription(input, "job", ScalableSubscriptionType.QUEUE);
        pulsar.admin().scalableTopics().createSubscription(output, "keep", ScalableSubscriptionType.QUEUE);
        producer = (V5ProducerAdapter<byte[]>) client.newProducer().topic(input).create();
        reader = client.newReader()
                .topic(output)
                .startMessageId(MessageId.earliest)
                .create();
        published = 0;
        written.clear();
    }

    private String tables(String guarantee) {
        return """
                CREATE TABLE clicks (
                  who STRING, seen AS PROCTIME(), clicked TIMESTAMP_LTZ(3) METADATA FROM 'event-time',
                  WATERMARK FOR clicked AS clicked - INTERVAL '2' SECOND
                ) WITH ('connector' = 'pulsar-scalable', 'service-url' = '%1$s', 'web-service-url' = '%2$s', 'topic' = '%3$s',
                  'subscription' = 'job', 'format' = 'raw');
                CREATE TABLE counts (who STRING METADATA FROM 'key', n STRING) WITH ('connector' = 'pulsar-scalable',
                  'service-url' = '%1$s', 'topic' = '%4$s', 'format' = 'raw', 'sink.delivery-guarantee' = '%5$s');
                """.formatted(pulsar.serviceUrl(), pulsar.webServiceUrl(), input, output, guarantee);
    }

    private String count(FlinkCluster cluster, String... options) throws Exception {
        return cluster.run(List.of(options), pulsar.serviceUrl(), pulsar.webServiceUrl(), input, output);
    }

    /** Sends about 2,000 messages a second, whose event times are 10 ms apart. */
    private void publish(int count) throws IOException {
        for (int end = published + count; published < end; ) {
            String key = "key-" + published % KEYS;
            var unused = producer.newMessage()
                    .key(key)
                    .eventTime(1_000_000 + 10L * published)
                    .value(key.getBytes(UTF_8))
                    .sendAsync();
            if (++published % 100 == 0) {
                producer.barrier();
                LockSupport.parkNanos(MILLISECONDS.toNanos(40));
            }
        }
    }

    private void publishAndAwaitCounts(int count) throws IOException {
        publish(count);
        await().atMost(FlinkCluster.PATIENCE).until(() -> read() >= published);
        assertThat(written.values())
                .hasSize(KEYS)
                .containsOnly(IntStream.rangeClosed(1, published / KEYS)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    /** Returns the number of messages that the job has written so far. */
    private int read() throws IOException {
        for (Message<byte[]> next = reader.readNext(50, MILLISECONDS);
                next != null;
                next = reader.readNext(50, MILLISECONDS)) {
            written.computeIfAbsent(next.getKey(), first -> new ArrayList<>()).add(new String(next.getValue(), UTF_8));
        }
        return written.values().stream().mapToInt(List::size).sum();
    }
}
