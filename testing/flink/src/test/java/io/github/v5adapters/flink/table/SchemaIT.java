package io.github.v5adapters.flink.table;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.v5adapters.flink.JobFixture;
import io.github.v5adapters.flink.sink.ScalableTopicSink;
import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import io.github.v5adapters.testing.broker.Topics;
import java.io.IOException;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.schema.GenericRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(BrokerExtension.class)
class SchemaIT extends JobFixture {
    /** What a typed consumer expects. */
    public static final class Order {
        public long n;
        public String who;
    }

    private String topic;

    @BeforeEach
    void setUp(Pulsar broker) throws Exception {
        connect(broker);
        topic = newTopic(1);
    }

    @ParameterizedTest
    @CsvSource({"json, false", "json, true", "avro, false", "avro, true"})
    void typedConsumersReadWhatTheSinkWrites(String format, boolean topicHasSchema) throws Exception {
        Schema<Order> schema = format.equals("json") ? Schema.JSON(Order.class) : Schema.AVRO(Order.class);
        if (topicHasSchema) {
            client.newProducer(schema).topic(topic).create().close();
        }

        insert(
                format.equals("json") && topicHasSchema ? "n BIGINT, who STRING" : "n BIGINT NOT NULL, who STRING",
                format,
                "7, 'ada'");

        assertThat(first(Schema.AUTO_CONSUME()).getField("who")).hasToString("ada");
        assertThat(first(schema)).returns(7L, order -> order.n).returns("ada", order -> order.who);
    }

    @Test
    void aTopicThatTheSinkMakesGetsASchemaThatFollowsTheTable() throws Exception {
        topic = Topics.newName("topic");

        insert("n BIGINT", "json", "7");
        insert("n BIGINT, who STRING", "json", "8, 'ada'");

        try (Reader<GenericRecord> reader = client.newReader(Schema.AUTO_CONSUME())
                .topic(topic)
                .startMessageId(MessageId.earliest)
                .create()) {
            assertThat(reader.readNext(1, MINUTES).getValue().getFields()).hasSize(1);
            assertThat(reader.readNext(1, MINUTES).getValue().getFields()).hasSize(2);
        }
    }

    @Test
    void nestedColumnsHaveASchemaToo() throws Exception {
        insert(
                "r ROW<a INT, b ARRAY<ROW<c DOUBLE>>>, m MAP<STRING, BOOLEAN>, d DATE",
                "json",
                "CAST(NULL AS ROW<a INT, b ARRAY<ROW<c DOUBLE>>>), MAP['k', true], DATE '2026-01-02'");

        GenericRecord row = first(Schema.AUTO_CONSUME());
        assertThat(row.getFields()).extracting(field -> field.getName()).containsExactly("r", "m", "d");
        assertThat(row.getField("d")).isEqualTo("2026-01-02");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    avro | json | n BIGINT, who STRING | 7, 'ada'   | whose schema is AVRO
                    json | avro | n BIGINT, who STRING | 7, 'ada'   | whose schema is JSON
                    json | json | n STRING, who STRING | 'x', 'ada' | 'n' is written as a text
                    avro | avro | n STRING, who STRING | 'x', 'ada' | refuses the sink's schema
                    """)
    void whatConsumersCouldNotReadIsRefusedAtTheStart(
            String theirs, String format, String columns, String row, String hint) throws Exception {
        client.newProducer(theirs.equals("json") ? Schema.JSON(Order.class) : Schema.AVRO(Order.class))
                .topic(topic)
                .create()
                .close();

        assertThatThrownBy(() -> insert(columns, format, row)).hasStackTraceContaining(hint);
        assertThat(pulsar.topics().backlog(topic, SUBSCRIPTION)).isZero();
    }

    @Test
    void bytesThatDoNotFitTheTopicsSchemaFailADataStreamJob() throws Exception {
        client.newProducer(Schema.AVRO(Order.class)).topic(topic).create().close();
        StreamExecutionEnvironment env = env(1);
        env.fromData("{\"n\":7,\"who\":\"ada\"}")
                .sinkTo(ScalableTopicSink.<String>builder()
                        .setServiceUrl(pulsar.serviceUrl())
                        .setTopic(topic)
                        .setValueOnlySerializer(new SimpleStringSchema())
                        .build());

        assertThatThrownBy(env::execute).hasStackTraceContaining("validate");
        assertThat(pulsar.topics().backlog(topic, SUBSCRIPTION)).isZero();
    }

    private void insert(String columns, String format, String row) throws Exception {
        StreamTableEnvironment tables = StreamTableEnvironment.create(env(1));
        tables.executeSql("CREATE TABLE orders (" + columns + ") WITH ('connector' = 'pulsar-scalable', 'topic' = '"
                + topic + "', 'service-url' = '" + pulsar.serviceUrl() + "', 'format' = '" + format + "')");
        tables.executeSql("INSERT INTO orders SELECT " + row).await();
    }

    private <V> V first(Schema<V> schema) throws IOException {
        try (Reader<V> reader = client.newReader(schema)
                .topic(topic)
                .startMessageId(MessageId.earliest)
                .create()) {
            return reader.readNext(1, MINUTES).getValue();
        }
    }
}
