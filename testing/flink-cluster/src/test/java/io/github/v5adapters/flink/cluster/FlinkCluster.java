package io.github.v5adapters.flink.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.v5adapters.testing.broker.EmbeddedBroker;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A job manager and two task managers as processes, on loopback ports. Their logs stay in {@code target/clusters}. */
final class FlinkCluster implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofMinutes(3);
    static final Path TARGET = Path.of("target").toAbsolutePath();

    private static final Path FLINK = TARGET.resolve("flink/pyflink");
    private static final Path JAVA_BIN = Path.of(System.getProperty("cluster.java.home"), "bin");
    private static final Pattern JOB_ID = Pattern.compile("Job ?ID:? ([0-9a-f]{32})");
    private static final List<String> OPENED = List.of(
            "lang",
            "net",
            "io",
            "nio",
            "text",
            "time",
            "util",
            "util.concurrent",
            "util.concurrent.atomic",
            "util.concurrent.locks");

    private final Path folder;
    private final String classPath;
    private final int restPort = EmbeddedBroker.freePort();
    private final HttpClient http = HttpClient.newHttpClient();
    private final List<Process> managers = new ArrayList<>();
    private final Thread exitHook = new Thread(this::killAll);
    private int processes;

    /** Takes the connector as an entry of the class path, as if it were in {@code lib}. */
    FlinkCluster(Path connector) throws IOException {
        folder = Files.createTempDirectory(Files.createDirectories(TARGET.resolve("clusters")), "");
        classPath = connector + File.pathSeparator + FLINK.resolve("lib") + "/*";
        try (InputStream config = FlinkCluster.class.getResourceAsStream("/config.yaml")) {
            Files.writeString(
                    folder.resolve("config.yaml"),
                    new String(config.readAllBytes(), UTF_8)
                            + """
                    jobmanager.rpc.port: %d
                    rest.port: %d
                    execution.checkpointing.dir: %s
                    io.tmp.dirs: %s
                    """.formatted(
                                            EmbeddedBroker.freePort(),
                                            restPort,
                                            folder.resolve("checkpoints").toUri(),
                                            folder));
        }
        Runtime.getRuntime().addShutdownHook(exitHook);
        managers.add(start(
                "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint",
                "--configDir",
                folder.toString()));
        managers.add(startTaskManager());
        managers.add(startTaskManager());
        await().atMost(PATIENCE)
                .ignoreExceptions()
                .until(() -> get("/overview").get("taskmanagers").asInt() == 2);
    }

    /** Runs a script in the SQL client, and returns the id of its job. */
    String sql(String script) throws Exception {
        Path file = Files.writeString(folder.resolve("script.sql"), script);
        return submit("org.apache.flink.table.client.SqlClient", "-f", file.toString());
    }

    /** Submits {@link CountJob} as a jar, and returns its id. */
    String run(List<String> options, String... arguments) throws Exception {
        return submit(
                "org.apache.flink.client.cli.CliFrontend",
                Stream.of(
                                List.of("run", "--detached", "--class", CountJob.class.getName()),
                                options,
                                List.of(TARGET.resolve("job.jar").toString()),
                                List.of(arguments))
                        .flatMap(List::stream)
                        .toArray(String[]::new));
    }

    /** Kills a task manager with {@code kill -9}, and starts another. */
    void killTaskManager(int index) throws IOException {
        managers.get(1 + index).destroyForcibly().onExit().join();
        managers.set(1 + index, startTaskManager());
    }

    /** Returns the savepoint. */
    String stop(String job) throws Exception {
        awaitRunning(job);
        String request = call(
                        "POST",
                        "/jobs/" + job + "/stop",
                        "{\"targetDirectory\":\"" + folder.resolve("savepoints").toUri() + "\"}")
                .get("request-id")
                .asText();
        JsonNode outcome = await().atMost(PATIENCE)
                .until(() -> get("/jobs/" + job + "/savepoints/" + request), answer -> answer.hasNonNull("operation"))
                .get("operation");
        assertThat(outcome.has("location")).as(outcome.toString()).isTrue();
        await().atMost(PATIENCE).until(() -> stateOf(job).equals("FINISHED"));
        return outcome.get("location").asText();
    }

    void cancel(String job) throws Exception {
        call("PATCH", "/jobs/" + job, "");
        await().atMost(PATIENCE).until(() -> stateOf(job).equals("CANCELED"));
    }

    void awaitRunning(String job) {
        await().atMost(PATIENCE)
                .until(() -> get("/jobs/" + job).get("vertices").findValuesAsText("status").stream()
                        .allMatch("RUNNING"::equals));
    }

    /** Returns the failures that the job has restarted from, or ended with. */
    List<String> failures(String job) throws Exception {
        return get("/jobs/" + job + "/exceptions").findValuesAsText("stacktrace");
    }

    /** Returns what one of the JDK's diagnostic commands prints for each manager. */
    List<String> diagnose(String... command) throws Exception {
        List<String> outputs = new ArrayList<>();
        for (Process manager : managers) {
            List<String> line =
                    new ArrayList<>(List.of(JAVA_BIN.resolve("jcmd").toString(), Long.toString(manager.pid())));
            line.addAll(List.of(command));
            outputs.add(
                    new String(new ProcessBuilder(line).start().getInputStream().readAllBytes(), UTF_8));
        }
        return outputs;
    }

    @Override
    public void close() {
        killAll();
        Runtime.getRuntime().removeShutdownHook(exitHook);
    }

    private void killAll() {
        managers.forEach(manager -> manager.destroyForcibly().onExit().join());
    }

    private String stateOf(String job) throws Exception {
        return get("/jobs/" + job).get("state").asText();
    }

    private JsonNode get(String path) throws Exception {
        return call("GET", path, "");
    }

    private JsonNode call(String method, String path, String body) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + restPort + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        return new ObjectMapper()
                .readTree(
                        http.send(request, HttpResponse.BodyHandlers.ofString()).body());
    }

    private String submit(String main, String... arguments) throws Exception {
        Process client = start(main, arguments);
        try {
            client.waitFor(PATIENCE.toSeconds(), SECONDS);
        } finally {
            client.destroyForcibly();
        }
        String output = Files.readString(logOf(processes, main));
        Matcher id = JOB_ID.matcher(output);
        assertThat(id.find()).as(output).isTrue();
        return id.group(1);
    }

    private Process startTaskManager() throws IOException {
        return start("org.apache.flink.runtime.taskexecutor.TaskManagerRunner", "--configDir", folder.toString());
    }

    private Process start(String main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                JAVA_BIN.resolve("java").toString(),
                "-Xmx768m",
                "-XX:MaxDirectMemorySize=256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:SoftRefLRUPolicyMSPerMB=0",
                "-Dlog4j2.level=INFO"));
        OPENED.forEach(name -> command.add("--add-opens=java.base/java." + name + "=ALL-UNNAMED"));
        command.add(main);
        command.addAll(List.of(arguments));
        ProcessBuilder builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(logOf(++processes, main).toFile());
        String sqlClient = File.pathSeparator + TARGET.resolve("flink-sql-gateway.jar") + File.pathSeparator
                + FLINK.resolve("opt") + "/*";
        builder.environment().put("CLASSPATH", classPath + (main.endsWith("SqlClient") ? sqlClient : ""));
        builder.environment().put("FLINK_CONF_DIR", folder.toString());
        return builder.start();
    }

    private Path logOf(int process, String main) {
        return folder.resolve(process + main.substring(main.lastIndexOf('.')) + ".log");
    }
}
