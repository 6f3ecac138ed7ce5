package io.github.v5adapters.benchmarks;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.source.ScalableTopicSource;
import io.github.v5adapters.flink.source.StopPosition;
import java.io.Serial;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.Reader;
import org.jspecify.annotations.Nullable;

/** Reads a backlog with a bare reader and as a Flink job, and then with a slow job before and after a split. Each is timed from its first record to its last. */
final class FlinkSuite implements Suite {
    private static final String READER = "bare reader";
    private static final String FLINK = "Flink source";

    private static final String ONE = "one segment";
    private static final String FOUR = "split into four";

    /** The job runs in this JVM, and hands its figures over here. */
    private static final AtomicReference<Map<String, Double>> MEASURED = new AtomicReference<>(Map.of());

    @Override
    public String name() {
        return "flink";
    }

    @Override
    public void run(Effort effort, Report report) throws Exception {
        try (PulsarClient client = V5ClientAdapter.builder(PulsarClient.builder()
                                .serviceUrl(Workload.broker().serviceUrl()))
                        .build();
                Workload load = Workload.publish(4, effort.pick(1_000, 1_000_000))) {
            report.section("Flink: 4 segments");
            Rounds rounds = new Rounds()
                    .add(READER, () -> reader(load, client))
                    .add(FLINK, () -> flink(load))
                    .warmUp(effort.pick(0, 6))
                    .run(effort.pick(1, 15));
            Meter.report(report, rounds, READER);
            Meter.report(report, rounds, FLINK);
            report.figure(
                    "  rate, times the bare reader's",
                    rounds.get(FLINK, Meter.RATE).over(rounds.get(READER, Meter.RATE)),
                    Goal.atLeast(0.8));
        }
        split(effort, report);
    }

    private static void split(Effort effort, Report report) throws Exception {
        int records = effort.pick(200, 8_000);
        try (Workload one = Workload.publish(1, records);
                Workload four = Workload.publish(1, 0)) {
            for (int generation = 0; generation < 2; generation++) {
                for (long segment : four.pulsar().topics().activeSegments(four.topic())) {
                    four.pulsar().admin().scalableTopics().splitSegment(four.topic(), segment);
                }
            }
            Workload filled = new Workload(four.pulsar(), four.client(), four.topic(), records).fill(200);
            report.section("Flink: a slow operator at parallelism 4");
            Rounds rounds = new Rounds()
                    .add(ONE, () -> slowJob(one))
                    .add(FOUR, () -> slowJob(filled))
                    .run(effort.pick(1, 5));
            Meter.report(report, rounds, ONE);
            Meter.report(report, rounds, FOUR);
            report.figure(
                    "  rate, times that before the split",
                    rounds.get(FOUR, Meter.RATE).over(rounds.get(ONE, Meter.RATE)),
                    Goal.atLeast(3));
        }
    }

    private static Map<String, Double> slowJob(Workload load) throws Exception {
        StreamExecutionEnvironment env = local(4).enableCheckpointing(200);
        SlowStopwatch.SEEN.set(0);
        source(env, load).map(new SlowStopwatch(load.records())).sinkTo(new DiscardingSink<>());
        env.execute();
        return MEASURED.getAndSet(Map.of());
    }

    private static Map<String, Double> reader(Workload load, PulsarClient client) throws Exception {
        try (Reader<byte[]> reader = client.newReader()
                .topic(load.topic())
                .startMessageId(MessageId.earliest)
                .create()) {
            Stopwatch stopwatch = new Stopwatch(load.records());
            for (int n = 0; n < load.records(); n++) {
                stopwatch.map(reader.readNext(1, TimeUnit.MINUTES).getValue());
            }
        }
        return MEASURED.getAndSet(Map.of());
    }

    private static Map<String, Double> flink(Workload load) throws Exception {
        StreamExecutionEnvironment env = local(1);
        source(env, load).map(new Stopwatch(load.records())).sinkTo(new DiscardingSink<>());
        env.execute();
        return MEASURED.getAndSet(Map.of());
    }

    private static StreamExecutionEnvironment local(int parallelism) {
        return StreamExecutionEnvironment.createLocalEnvironment(
                parallelism,
                new Configuration()
                        .set(RestOptions.BIND_ADDRESS, "localhost")
                        .set(JobManagerOptions.BIND_HOST, "localhost")
                        .set(PipelineOptions.OBJECT_REUSE, true));
    }

    private static DataStream<byte[]> source(StreamExecutionEnvironment env, Workload load) {
        ScalableTopicSource<byte[]> source = ScalableTopicSource.<byte[]>builder()
                .setServiceUrl(load.pulsar().serviceUrl())
                .setTopics(load.topic())
                .setBounded(StopPosition.latest())
                .setDeserializer((message, out) -> out.collect(message.getValue()), TypeInformation.of(byte[].class))
                .build();
        return env.fromSource(source, WatermarkStrategy.forMonotonousTimestamps(), "source");
    }

    /** Waits for a millisecond with each record, as for a call to another service. Its copies count together. */
    private record SlowStopwatch(int records) implements MapFunction<byte[], byte[]> {
        private static final AtomicInteger SEEN = new AtomicInteger();
        private static final AtomicReference<@Nullable Meter> METER = new AtomicReference<>();

        @Override
        public byte[] map(byte[] value) {
            int seen = SEEN.incrementAndGet();
            if (seen == 1) {
                METER.set(new Meter());
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
            if (seen == records) {
                MEASURED.set(Objects.requireNonNull(METER.get()).stop(records));
            }
            return value;
        }
    }

    private static final class Stopwatch implements MapFunction<byte[], byte[]> {
        @Serial
        private static final long serialVersionUID = 1;

        private final int records;
        private int seen;
        private transient @Nullable Meter meter;

        Stopwatch(int records) {
            this.records = records;
        }

        @Override
        public byte[] map(byte[] value) {
            if (meter == null) {
                meter = new Meter();
            }
            if (++seen == records) {
                MEASURED.set(meter.stop(records));
            }
            return value;
        }
    }
}
