package io.github.v5adapters.flink.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Program;
import io.github.v5adapters.testing.broker.Pulsar;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(BrokerExtension.class)
class SqlJarIT {
    @Test
    void everyClassIsBelowTheConnectorsPackage() throws IOException {
        try (ZipFile jar = new ZipFile(sqlJar())) {
            assertThat(jar.stream().map(ZipEntry::getName).filter(name -> name.endsWith(".class")))
                    .isNotEmpty()
                    .allMatch(name -> name.startsWith("io/github/v5adapters/flink/"));
        }
    }

    /** The rest of the class path has Pulsar's client under its own names. */
    @Test
    @Tag("slow")
    void itWritesAndReadsBesideAnotherClient(Pulsar pulsar) throws Exception {
        List<String> classPath = new ArrayList<>(List.of(sqlJar()));
        classPath.addAll(Program.ownClassPath());

        try (Program job = Program.start(
                classPath,
                "-Xmx1g",
                "-Dtest.log=target/sql-jar.log",
                Job.class.getName(),
                pulsar.serviceUrl(),
                pulsar.webServiceUrl(),
                pulsar.topics().create(2))) {
            assertThat(job.awaitExit(0)).contains("+I[7, ada]");
        }
    }

    private static String sqlJar() {
        String plain = Program.ownClassPath().stream()
                .filter(entry -> entry.matches(".*v5-flink-[0-9][^/]*\\.jar"))
                .findFirst()
                .orElseThrow();
        return plain.replaceFirst("\\.jar$", "-sql.jar");
    }

    /** Uses what loads classes by name: a plugin, compression, Avro, transactions, and the admin API. */
    static final class Job {
        private Job() {}

        public static void main(String[] args) throws Exception {
            TableEnvironment tables = TableEnvironment.create(new Configuration()
                    .set(RestOptions.BIND_ADDRESS, "localhost")
                    .set(JobManagerOptions.BIND_HOST, "localhost")
                    .set(CoreOptions.DEFAULT_PARALLELISM, 1));
            tables.executeSql("""
                    CREATE TABLE t (n BIGINT, who STRING) WITH (
                      'connector' = 'pulsar-scalable', 'service-url' = '%s', 'web-service-url' = '%s', 'topic' = '%s',
                      'subscription' = 's', 'format' = 'avro', 'sink.delivery-guarantee' = 'exactly-once',
                      'producer.compression-type' = 'ZSTD', 'client.auth-params' = 'token:any',
                      'client.auth-plugin-class-name' = 'org.apache.pulsar.client.impl.auth.AuthenticationToken')
                    """.formatted(args[0], args[1], args[2]));
            tables.executeSql("INSERT INTO t VALUES (7, 'ada')").await();
            try (CloseableIterator<Row> rows =
                    tables.executeSql("SELECT * FROM t").collect()) {
                System.out.println(rows.next());
            }
            System.exit(0);
        }
    }
}
