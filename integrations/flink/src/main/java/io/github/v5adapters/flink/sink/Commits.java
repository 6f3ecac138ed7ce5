package io.github.v5adapters.flink.sink;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.flink.internal.Futures;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pulsar.client.api.PulsarClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Which transactions have been committed, for a restore that comes after the coordinator has forgotten them. One thread calls it.
 *
 * <p>A writer's transactions are committed in order, so the number of its last stands for all before it.
 */
final class Commits {
    private static final Logger LOG = LoggerFactory.getLogger(Commits.class);
    private static final int CLOSE_SECONDS = 5;

    private final Journal journal;
    private final Map<String, Long> lastOfRun = new HashMap<>();
    private final Set<String> runsWithLoss = new HashSet<>();

    Commits(PulsarClient client, String topic) {
        journal = Journal.ofCommitted(client, topic);
    }

    void committed(PreparedTransaction transaction) {
        if (!transaction.run().isEmpty() && !runsWithLoss.contains(transaction.run())) {
            lastOfRun.merge(transaction.run(), transaction.number(), Math::max);
        }
    }

    void lost(PreparedTransaction transaction) {
        runsWithLoss.add(transaction.run());
    }

    boolean isNoted(PreparedTransaction transaction) throws IOException {
        AtomicBoolean isFound = new AtomicBoolean();
        journal.read(note -> {
            String last = note.getProperty(transaction.run());
            if (last != null && Long.parseLong(last) >= transaction.number()) {
                isFound.set(true);
            }
        });
        return isFound.get();
    }

    /** Writes one note, which has a property for each run. What it opens closes with the client. */
    void close() {
        if (lastOfRun.isEmpty()) {
            return;
        }
        Map<String, String> note = new HashMap<>();
        lastOfRun.forEach((run, last) -> note.put(run, last.toString()));
        try {
            Futures.get(journal.keep()
                    .thenCompose(keeper -> journal.writer(UUID.randomUUID().toString()))
                    .thenCompose(writer -> Journal.note(writer, note).sendAsync())
                    .orTimeout(CLOSE_SECONDS, SECONDS));
        } catch (IOException e) {
            LOG.warn("Cannot note the commits in '{}'. A late restore must find their messages.", journal, e);
        }
    }
}
