package io.github.v5adapters.flink.cluster;

import io.github.v5adapters.flink.sink.ScalableTopicSink;
import io.github.v5adapters.flink.source.ScalableTopicSource;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.pulsar.client.api.Schema;

/** Counts each key's messages exactly once. It takes the two URLs, the input and the output. */
public final class CountJob {
    private CountJob() {}

    public static void main(String[] args) throws Exception {
        StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
        ScalableTopicSource<Tuple2<String, Long>> source = ScalableTopicSource.<Tuple2<String, Long>>builder()
                .setServiceUrl(args[0])
                .setWebServiceUrl(args[1])
                .setTopics(args[2])
                .setSubscription("job")
                .setDeserializer(
                        (message, out) -> out.collect(Tuple2.of(message.getKey(), 1L)),
                        Types.TUPLE(Types.STRING, Types.LONG))
                .build();
        env.fromSource(source, WatermarkStrategy.forMonotonousTimestamps(), "source")
                .uid("source")
                .keyBy(count -> count.f0, Types.STRING)
                .sum(1)
                .uid("count")
                .sinkTo(ScalableTopicSink.<Tuple2<String, Long>>builder()
                        .setServiceUrl(args[0])
                        .setTopic(args[3])
                        .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                        .setSerializer(
                                () -> Schema.STRING,
                                (count, message) -> message.key(count.f0).value(count.f1.toString()))
                        .build())
                .uid("sink");
        env.execute();
    }
}
