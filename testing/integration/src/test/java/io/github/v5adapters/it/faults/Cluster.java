package io.github.v5adapters.it.faults;

import static io.github.v5adapters.it.Numbers.PATIENCE;
import static io.github.v5adapters.it.Numbers.SUBSCRIPTION;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.it.ChildJvm;
import io.github.v5adapters.testing.broker.EmbeddedBroker;
import io.github.v5adapters.testing.broker.Pulsar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.common.policies.data.ScalableSubscriptionType;

/** A broker, a topic and its consumers, and the faults that can befall them. One thread calls it. */
final class Cluster implements AutoCloseable {
    enum Fault {
        SPLIT,
        MERGE,
        ADD_CONSUMER,
        REMOVE_CONSUMER,
        KILL_CONSUMER,
        KILL_BROKER
    }

    private static final int MAX_SEGMENTS = 8;
    private static final int MAX_WORKERS = 3;

    final Pulsar pulsar;
    final V5ClientAdapter client;
    final String topic;
    final Ledger ledger;

    private final Path folder;
    private final int records;
    private final List<Input.Kind> kinds;
    private final Random random;
    private final EmbeddedBroker broker;
    private final List<Worker> workers = new ArrayList<>();
    private Process process;
    private int processes;

    Cluster(Path folder, int records, List<Input.Kind> kinds, Random random) throws Exception {
        this.folder = folder;
        this.records = records;
        this.kinds = kinds;
        this.random = random;
        Files.deleteIfExists(folder.resolve("ledger"));
        ledger = new Ledger(folder.resolve("ledger"), records);
        // By default, a killed consumer keeps its segments for a minute.
        broker = EmbeddedBroker.start(
                Map.of("scalableTopicConsumerSessionGracePeriodSeconds", "3", "scalableTopicMaxDagDepth", "1000"));
        pulsar = new Pulsar(broker);
        client = V5ClientAdapter.create(PulsarClient.builder().serviceUrl(broker.serviceUrl()));
        topic = pulsar.topics().create(4);
        pulsar.admin().scalableTopics().createSubscription(topic, SUBSCRIPTION, ScalableSubscriptionType.STREAM);
        addWorker();
        startProcess();
    }

    /** Injects a fault, or its opposite where a limit is reached, and returns which. */
    Fault inject(Fault fault) throws Exception {
        return switch (fault) {
            case SPLIT, MERGE -> changeLayout(fault);
            case ADD_CONSUMER, REMOVE_CONSUMER -> {
                if (workers.isEmpty() || (fault == Fault.ADD_CONSUMER && workers.size() < MAX_WORKERS)) {
                    addWorker();
                    yield Fault.ADD_CONSUMER;
                }
                workers.remove(random.nextInt(workers.size())).close();
                yield Fault.REMOVE_CONSUMER;
            }
            case KILL_CONSUMER -> {
                process.destroyForcibly().waitFor();
                startProcess();
                yield fault;
            }
            case KILL_BROKER -> {
                broker.restart();
                yield fault;
            }
        };
    }

    /** Leaves one consumer in this JVM, so that two measurements of it can be compared. */
    void settleOnOneWorker() throws Exception {
        while (workers.size() > 1) {
            workers.remove(workers.size() - 1).close();
        }
        if (workers.isEmpty()) {
            addWorker();
        }
    }

    long backlog() throws Exception {
        return pulsar.topics().backlog(topic, SUBSCRIPTION);
    }

    /** Returns the broker's view, for a run that has stopped making progress. */
    String describe() throws Exception {
        Files.copy(broker.log(), folder.resolve("broker.log"), REPLACE_EXISTING);
        var stats = pulsar.admin().scalableTopics().getStats(topic);
        return stats.getSubscriptions() + "\n" + stats.getLayout();
    }

    @Override
    public void close() throws IOException, ExecutionException {
        try (broker;
                pulsar;
                client) {
            process.destroyForcibly();
            for (Worker worker : workers) {
                worker.close();
            }
        }
    }

    private Fault changeLayout(Fault wanted) {
        int choice = random.nextInt(Integer.MAX_VALUE);
        // A broker that has just started, or is still at the last change, refuses.
        return await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .until(
                        () -> {
                            List<Long> active = pulsar.topics().activeSegments(topic);
                            var admin = pulsar.admin().scalableTopics();
                            if (active.size() == 1 || (wanted == Fault.SPLIT && active.size() < MAX_SEGMENTS)) {
                                admin.splitSegment(topic, active.get(choice % active.size()));
                                return Fault.SPLIT;
                            }
                            int left = choice % (active.size() - 1);
                            admin.mergeSegments(topic, active.get(left), active.get(left + 1));
                            return Fault.MERGE;
                        },
                        done -> true);
    }

    private void addWorker() {
        workers.add(new Worker(anyKind(), client, topic, ledger, random.nextLong()));
    }

    private void startProcess() throws IOException {
        process = ChildJvm.start(
                folder.resolve("consumer-" + processes++),
                Worker.class,
                broker.serviceUrl(),
                topic,
                folder.resolve("ledger").toString(),
                Integer.toString(records),
                anyKind().name(),
                Long.toString(random.nextLong()));
    }

    private Input.Kind anyKind() {
        return kinds.get(random.nextInt(kinds.size()));
    }
}
