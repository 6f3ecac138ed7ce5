package io.github.v5adapters.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.source.ScalableTopicSource;
import io.github.v5adapters.producer.V5ProducerAdapter;
import io.github.v5adapters.resolver.ClientApi;
import io.github.v5adapters.testing.broker.Pulsar;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.testutils.CommonTestUtils;
import org.apache.flink.runtime.testutils.InMemoryReporter;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.util.TestStreamEnvironment;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.common.policies.data.ScalableSubscriptionType;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs jobs on the one mini cluster that all tests share, over topics of {@link Click}s. */
public abstract class JobFixture {
    protected static final Duration PATIENCE = Duration.ofMinutes(2);
    protected static final String SUBSCRIPTION = "job";

    /** Messages are published this many at a time. Within such a group, batching may reorder different keys. */
    private static final int GROUP = 200;

    private static final InMemoryReporter METRICS = InMemoryReporter.create();
    private static @Nullable MiniCluster cluster;

    @RegisterExtension
    static final BeforeAllCallback CLUSTER = context -> cluster = context.getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .getOrComputeIfAbsent(MiniCluster.class, key -> startCluster(), MiniCluster.class);

    @TempDir
    protected Path savepoints;

    protected Pulsar pulsar;
    protected V5ClientAdapter client;
    private final List<JobClient> jobs = new ArrayList<>();

    protected void connect(Pulsar broker) throws IOException {
        pulsar = broker;
        client = V5ClientAdapter.builder(
                        PulsarClient.builder().serviceUrl(broker.serviceUrl()).ioThreads(1))
                .webServiceUrl(broker.webServiceUrl())
                .clientApi(ClientApi.V5)
                .build();
    }

    @AfterEach
    void endJobs() throws Exception {
        for (JobClient job : jobs) {
            var unused = job.cancel();
        }
        if (client != null) {
            client.shutdown();
        }
    }

    /** Creates a topic whose sealed segments stay until the job's subscription has acknowledged them. */
    protected String newTopic(int segments) throws PulsarAdminException {
        String topic = pulsar.topics().create(segments);
        pulsar.admin().scalableTopics().createSubscription(topic, SUBSCRIPTION, ScalableSubscriptionType.STREAM);
        return topic;
    }

    /** Keeps all segments of a topic, as a retention would. */
    protected String retained(String topic) throws PulsarAdminException {
        pulsar.admin().scalableTopics().createSubscription(topic, "retention", ScalableSubscriptionType.STREAM);
        return topic;
    }

    protected void publish(String topic, int from, int to) throws IOException {
        publish(topic, from, to, Click::keyOf);
    }

    protected void publish(String topic, int from, int to, IntFunction<String> keys) throws IOException {
        try (var producer = (V5ProducerAdapter<byte[]>)
                client.newProducer().topic(topic).blockIfQueueFull(true).create()) {
            for (int n = from; n < to; n++) {
                var unused = producer.newMessage()
                        .key(keys.apply(n))
                        .eventTime(Click.timeOf(n))
                        .value(Integer.toString(n).getBytes(UTF_8))
                        .sendAsync();
                if ((n + 1) % GROUP == 0) {
                    producer.barrier();
                }
            }
            producer.barrier();
        }
    }

    /** Returns watermarks that allow for the disorder within a group, and for no more. */
    protected static WatermarkStrategy<Integer> watermarks() {
        return WatermarkStrategy.forBoundedOutOfOrderness(Duration.ofMillis(Click.timeOf(GROUP) - Click.timeOf(0)));
    }

    protected ScalableTopicSource.Builder<Integer> source(String... topics) {
        return source().setTopics(topics);
    }

    protected ScalableTopicSource.Builder<Integer> source() {
        return ScalableTopicSource.<Integer>builder()
                .setServiceUrl(pulsar.serviceUrl())
                .setWebServiceUrl(pulsar.webServiceUrl())
                .setSubscription(SUBSCRIPTION)
                .setDeserializer(
                        (message, out) -> out.collect(Integer.valueOf(new String(message.getValue(), UTF_8))),
                        Types.INT);
    }

    protected static DataStream<Integer> read(
            StreamExecutionEnvironment env, ScalableTopicSource.Builder<Integer> source) {
        return env.fromSource(source.build(), watermarks(), "source").uid("source");
    }

    protected static StreamExecutionEnvironment env(int parallelism) {
        return env(parallelism, null);
    }

    /** Returns an environment whose jobs do not restart. */
    protected static StreamExecutionEnvironment env(int parallelism, @Nullable String savepoint) {
        Configuration job = new Configuration()
                .set(RestartStrategyOptions.RESTART_STRATEGY, "none")
                .set(PipelineOptions.AUTO_WATERMARK_INTERVAL, Duration.ofMillis(100));
        if (savepoint != null) {
            job.set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
        }
        return new TestStreamEnvironment(requireNonNull(cluster), job, parallelism, List.of(), List.of());
    }

    protected static StreamExecutionEnvironment restarting(StreamExecutionEnvironment env) {
        env.configure(new Configuration()
                .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_ATTEMPTS, 100)
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ofMillis(500)));
        return env;
    }

    /** Turns checkpoints on, but leaves it to the test to take them. */
    protected static StreamExecutionEnvironment checkpointedByHand(StreamExecutionEnvironment env) {
        env.enableCheckpointing(Duration.ofHours(1).toMillis());
        env.getCheckpointConfig()
                .setMinPauseBetweenCheckpoints(Duration.ofHours(1).toMillis());
        return env;
    }

    protected JobClient start(StreamExecutionEnvironment env) throws Exception {
        JobClient job = env.executeAsync();
        jobs.add(job);
        return job;
    }

    protected static void checkpoint(JobClient job) throws Exception {
        CommonTestUtils.waitForAllTaskRunning(cluster, job.getJobID(), false);
        requireNonNull(cluster).triggerCheckpoint(job.getJobID()).get();
    }

    protected String savepoint(JobClient job) throws Exception {
        CommonTestUtils.waitForAllTaskRunning(cluster, job.getJobID(), false);
        return job.triggerSavepoint(savepoints.toUri().toString(), SavepointFormatType.CANONICAL)
                .get();
    }

    protected String stop(JobClient job) throws Exception {
        CommonTestUtils.waitForAllTaskRunning(cluster, job.getJobID(), false);
        return job.stopWithSavepoint(false, savepoints.toUri().toString(), SavepointFormatType.CANONICAL)
                .get();
    }

    /** Waits for a condition, and throws why the job ended if it does. */
    protected static void awaitIn(JobClient job, Callable<Boolean> condition) {
        var result = job.getJobExecutionResult();
        await().atMost(PATIENCE).until(() -> {
            if (result.isCompletedExceptionally()) {
                result.get();
            }
            return condition.call();
        });
    }

    protected void awaitNoBacklog(JobClient job, String topic) {
        awaitIn(job, () -> pulsar.topics().backlog(topic, SUBSCRIPTION) == 0);
    }

    protected boolean hasNoConsumer(String topic) throws PulsarAdminException {
        return pulsar.admin()
                .scalableTopics()
                .getStats(topic)
                .getSubscriptions()
                .get(SUBSCRIPTION)
                .getConsumers()
                .isEmpty();
    }

    /** Returns the sum over the subtasks, or -1 if none has the metric yet. */
    protected static long pendingRecords(JobClient job) {
        return METRICS.findJobMetricGroups(job.getJobID(), "pendingRecords").stream()
                .mapToLong(metric -> (Long) ((Gauge<?>) metric.f2).getValue())
                .reduce(Long::sum)
                .orElse(-1);
    }

    protected static List<Integer> range(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }

    private static MiniCluster startCluster() {
        MiniCluster started = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(METRICS.addToConfiguration(new Configuration())
                        .set(RestOptions.BIND_ADDRESS, "localhost")
                        .set(RestOptions.BIND_PORT, "0")
                        .set(TaskManagerOptions.NETWORK_MEMORY_MIN, MemorySize.ofMebiBytes(128))
                        .set(TaskManagerOptions.NETWORK_MEMORY_MAX, MemorySize.ofMebiBytes(128)))
                .setNumSlotsPerTaskManager(24)
                .build());
        try {
            started.start();
        } catch (Exception e) {
            throw new IllegalStateException("The mini cluster did not start", e);
        }
        return started;
    }
}
