package io.github.v5adapters.flink.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.flink.JobFixture;
import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import java.io.IOException;
import java.io.Serial;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.ExceptionUtils;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.impl.auth.AuthenticationDisabled;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(BrokerExtension.class)
class TableIT extends JobFixture {
    private static final String SECRET = "open-sesame";

    private String topic;

    @BeforeEach
    void setUp(Pulsar broker) throws Exception {
        connect(broker);
        topic = newTopic(2);
    }

    @Test
    void oneTableServesForWritingExactlyOnceAndForReadingInBothModes() throws Exception {
        String options = "'format' = 'json', 'scan.startup.mode' = 'earliest', 'scan.bounded.mode' = 'latest',"
                + " 'sink.delivery-guarantee' = 'exactly-once'";
        StreamTableEnvironment streaming = table("n BIGINT", options, env(2).enableCheckpointing(200));
        streaming.executeSql("INSERT INTO clicks VALUES (1), (2)").await();
        pulsar.topics().split(topic);
        StreamTableEnvironment batch = table("n BIGINT", options, env(2).setRuntimeMode(RuntimeExecutionMode.BATCH));
        batch.executeSql("INSERT INTO clicks VALUES (3)").await();
        await().atMost(PATIENCE).until(() -> messages().size() == 3);

        assertThat(rows(batch, "SELECT COUNT(*), SUM(n) FROM clicks", 1)).containsExactly(Row.of(3L, 6L));
        assertThat(rows(streaming, "SELECT n FROM clicks", 9))
                .containsExactlyInAnyOrder(Row.of(1L), Row.of(2L), Row.of(3L));
    }

    @Test
    void keyFieldsAndMetadataColumnsGoBothWays() throws Exception {
        StreamTableEnvironment tables = table("""
                n INT, at_ms TIMESTAMP_LTZ(3) METADATA FROM 'event-time', who STRING,
                properties MAP<STRING, STRING> METADATA, origin STRING METADATA FROM 'topic' VIRTUAL,
                text_key STRING METADATA FROM 'key' VIRTUAL, segment BIGINT METADATA VIRTUAL,
                id BYTES METADATA FROM 'message-id' VIRTUAL, producer STRING METADATA FROM 'producer-name' VIRTUAL,
                seq BIGINT METADATA FROM 'sequence-id' VIRTUAL,
                published TIMESTAMP_LTZ(3) METADATA FROM 'publish-time' VIRTUAL""", """
                'value.format' = 'json', 'key.format' = 'raw', 'key.fields' = 'who', 'value.fields-include' = 'EXCEPT_KEY',
                'scan.bounded.mode' = 'latest', 'producer.compression-type' = 'LZ4'""", env(1));
        tables.executeSql("INSERT INTO clicks VALUES (1, TO_TIMESTAMP_LTZ(42, 3), 'zoë', MAP['p', 'v'])")
                .await();

        Message<byte[]> message = messages().get(0);
        assertThat(message.getKey()).isEqualTo("zoë");
        assertThat(message.getValue()).asString(UTF_8).isEqualTo("{\"n\":1}");
        assertThat(rows(tables, "SELECT * FROM clicks", 9))
                .containsExactly(Row.of(
                        1,
                        Instant.ofEpochMilli(42),
                        "zoë",
                        Map.of("p", "v"),
                        topic,
                        "zoë",
                        (long) ((MessageIdAdv) message.getMessageId()).getPartitionIndex(),
                        message.getMessageId().toByteArray(),
                        message.getProducerName(),
                        message.getSequenceId(),
                        Instant.ofEpochMilli(message.getPublishTime())));
    }

    @Test
    void anUpsertTableKeepsEachKeysLastRowThroughASplitAndWritesDeletesAsTombstones() throws Exception {
        StreamTableEnvironment tables = StreamTableEnvironment.create(env(1));
        tables.executeSql(
                "CREATE TABLE totals (n INT, who STRING, PRIMARY KEY (who) NOT ENFORCED) WITH ('connector' = 'upsert-pulsar-scalable', 'topic' = '"
                        + topic + "', 'service-url' = '" + pulsar.serviceUrl()
                        + "', 'key.format' = 'raw', 'value.format' = 'json', 'value.fields-include' = 'EXCEPT_KEY', 'scan.bounded.mode' = 'latest')");
        tables.executeSql(
                        "INSERT INTO totals SELECT SUM(n), who FROM (VALUES (1, 'ada'), (2, 'ada'), (1, 'bo'), (1, 'cy')) AS v(n, who) GROUP BY who")
                .await();
        pulsar.topics().split(topic);
        tables.executeSql(
                        "INSERT INTO totals SELECT SUM(n), who FROM (VALUES (1, 'bo'), (9, 'bo'), (5, 'cy')) AS v(n, who) GROUP BY who HAVING SUM(n) < 10")
                .await();

        assertThat(messages())
                .filteredOn(message -> message.getValue() == null)
                .extracting(Message::getKey)
                .containsExactly("bo");
        Map<Object, Object> totals = new HashMap<>();
        for (Row row : rows(tables, "SELECT who, n FROM totals", 99)) {
            totals.compute(row.getField(0), (who, before) -> row.getKind() == RowKind.DELETE ? null : row.getField(1));
        }
        assertThat(totals).isEqualTo(Map.of("ada", 3, "cy", 5));
    }

    @Test
    void watermarksArePushedDownToTheSegments() throws Exception {
        publish(topic, 0, 3_000);
        pulsar.topics().split(topic);
        publish(topic, 3_000, 6_000);
        StreamTableEnvironment tables = table(
                "n STRING, t TIMESTAMP_LTZ(3) METADATA FROM 'event-time', WATERMARK FOR t AS t - INTERVAL '2' SECOND",
                "'format' = 'raw', 'scan.watermark.emit.strategy' = 'on-event'",
                env(1));
        String query = "SELECT COUNT(*) FROM TUMBLE(TABLE clicks, DESCRIPTOR(t), INTERVAL '10' SECOND)"
                + " GROUP BY window_start, window_end";

        assertThat(tables.explainSql(query)).containsPattern("TableSourceScan.*watermark=");
        assertThat(rows(tables, query, 5)).hasSize(5).containsOnly(Row.of(1_000L));
    }

    @Test
    void credentialsReachTheClientAndStayOutOfThePlan() throws Exception {
        publish(topic, 0, 1);
        StreamTableEnvironment tables = table(
                "n STRING",
                "'format' = 'raw', 'client.auth-plugin-class-name' = '" + NotingAuthentication.class.getName()
                        + "', 'client.auth-params' = '" + SECRET + "', 'client.tls-protocols' = 'TLSv1.3,TLSv1.2'",
                env(1));

        assertThat(tables.explainSql("INSERT INTO clicks SELECT * FROM clicks", ExplainDetail.JSON_EXECUTION_PLAN))
                .contains("clicks")
                .doesNotContain(SECRET);
        assertThat(rows(tables, "SELECT * FROM clicks", 1)).containsExactly(Row.of("0"));
        assertThat(NotingAuthentication.given).isEqualTo(SECRET);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    'scan.startup.mod' = 'latest'                    | Unsupported options
                    'scan.startup.mode' = 'group-offsets'            | scan.startup.mode
                    'scan.startup.mode' = 'timestamp'                | go together
                    'scan.bounded.timestamp-millis' = '1'            | go together
                    'scan.receiver-queue-size' = '0'                 | at least 1
                    'sink.delivery-guarantee' = 'twice'              | sink.delivery-guarantee
                    'sink.transaction-timeout' = '0 s'               | at least 1 ms
                    'subscription-made-by-admin' = 'true'            | keep one of the two
                    'key.fields' = 'n'                               | go together
                    'key.format' = 'raw', 'key.fields' = 'm'         | physical columns [n]
                    'value.format' = 'json'                          | either 'format' or 'value.format'
                    'client.operation-timeout' = '1'                 | is unknown
                    'client.operationTimeoutMs' = '1'                | write 'client.operation-timeout-ms'
                    'client.authParams' = 'open-sesame'              | write 'client.auth-params'
                    'pulsar.client.authParams' = 'open-sesame'       | Unsupported options
                    'topic-pattern' = 'topic://a/b/.*'               | topic
                    'client.operation-timeout-ms' = 'soon'           | give a long
                    'client.enable-transaction' = 'true'             | cannot be passed on
                    'producer.compression-type' = 'RAR'              | LZ4
                    'client.tls-key-store-password' = 'open-sesame', 'client.auth-params' = 'open-sesame' | no effect alone
                    """)
    void aWrongOptionFailsAtPlanningAndShowsNoSecret(String option, String hint) {
        StreamTableEnvironment tables = table("n STRING", "'format' = 'json', " + option, env(1));

        Throwable failure = catchThrowable(() -> tables.explainSql("INSERT INTO clicks SELECT * FROM clicks"));

        assertThat(failure).isInstanceOf(ValidationException.class);
        assertThat(ExceptionUtils.stringifyException(failure.getCause())).contains(hint);
        assertThat(ExceptionUtils.stringifyException(failure)).doesNotContain(SECRET);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'client.authParams' = '%s'",
                "'client.auth-params' = '%s'",
                "'client.auth-params' = '%s', 'client.auth-plugin-class-name' = 'missing'"
            })
    void anErrorShowsNoSecretOfAHint(String options) {
        StreamTableEnvironment tables = table("n STRING", "'format' = 'json'", env(1));
        String hint = " /*+ OPTIONS(" + options.replace("%s", SECRET) + ") */";

        for (String statement : List.of("SELECT * FROM clicks" + hint, "INSERT INTO clicks" + hint + " VALUES ('1')")) {
            Throwable failure =
                    catchThrowable(() -> tables.executeSql(statement).await());

            assertThat(failure).isNotNull();
            assertThat(ExceptionUtils.stringifyException(failure)).doesNotContain(SECRET);
        }
    }

    @Test
    void aPatternNamesATablesTopics() throws Exception {
        publish(topic, 0, 1);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env(1));
        tables.executeSql("CREATE TABLE clicks (n STRING) WITH ('connector' = 'pulsar-scalable', 'topic-pattern' = '"
                + topic + ".*', 'service-url' = '" + pulsar.serviceUrl()
                + "', 'format' = 'raw', 'scan.bounded.mode' = 'latest')");

        assertThat(rows(tables, "SELECT * FROM clicks", 9)).containsExactly(Row.of("0"));
    }

    private StreamTableEnvironment table(String columns, String options, StreamExecutionEnvironment env) {
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.executeSql("CREATE TABLE clicks (" + columns + ") WITH ('connector' = 'pulsar-scalable', 'topic' = '"
                + topic
                + "', 'service-url' = '" + pulsar.serviceUrl() + "', 'web-service-url' = '" + pulsar.webServiceUrl()
                + "', 'subscription' = 's', " + options + ")");
        return tables;
    }

    private static List<Row> rows(StreamTableEnvironment tables, String query, int atMost) throws Exception {
        List<Row> rows = new ArrayList<>();
        try (CloseableIterator<Row> result = tables.executeSql(query).collect()) {
            while (rows.size() < atMost && result.hasNext()) {
                rows.add(result.next());
            }
        }
        return rows;
    }

    private List<Message<byte[]>> messages() throws IOException {
        List<Message<byte[]>> messages = new ArrayList<>();
        try (Reader<byte[]> reader = client.newReader()
                .topic(topic)
                .startMessageId(MessageId.earliest)
                .create()) {
            while (reader.hasMessageAvailable()) {
                messages.add(reader.readNext());
            }
        }
        return messages;
    }

    /** Sends no credentials, and notes those that it was given. */
    public static final class NotingAuthentication extends AuthenticationDisabled {
        @Serial
        private static final long serialVersionUID = 1;

        static volatile String given = "";

        @Override
        public void configure(String parameters) {
            given = parameters;
        }
    }
}
