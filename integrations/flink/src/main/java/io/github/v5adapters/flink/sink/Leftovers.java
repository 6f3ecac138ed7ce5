package io.github.v5adapters.flink.sink;

import io.github.v5adapters.flink.internal.Futures;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.transaction.TransactionCoordinatorClient;
import org.apache.pulsar.client.api.transaction.TransactionCoordinatorClientException.InvalidTxnStatusException;
import org.apache.pulsar.client.api.transaction.TransactionCoordinatorClientException.TransactionNotFoundException;
import org.apache.pulsar.client.api.transaction.TxnID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Aborts the transactions that earlier writers have left open, since each hides all later messages of its segments. It blocks.
 *
 * <p>Two kinds can never be committed. One is of this writer's owners, and began after the restored checkpoint. The other is
 * of any job, was not prepared, and has lost its writer. To be sure of that, this takes the writer's name on the journal,
 * and a writer that has been disconnected from there prepares nothing.
 */
final class Leftovers {
    private static final Logger LOG = LoggerFactory.getLogger(Leftovers.class);

    private final TransactionCoordinatorClient coordinator;
    private final Journal journal;
    private final Origin origin;

    Leftovers(TransactionCoordinatorClient coordinator, Journal journal, Origin origin) {
        this.coordinator = coordinator;
        this.journal = journal;
        this.origin = origin;
    }

    void abort() throws IOException {
        List<UUID> owners = origin.owners();
        Set<TxnID> own = new LinkedHashSet<>();
        origin.restored().stream()
                .flatMap(state -> Stream.ofNullable(state.begunAhead()))
                .forEach(own::add);
        Map<TxnID, String> unprepared = new HashMap<>();
        journal.read(message -> {
            TransactionNote note = TransactionNote.of(message);
            if (owners.contains(note.owner())) {
                if (note.after() >= origin.checkpoint()) {
                    own.add(note.id());
                }
            } else if (note.isPrepared()) {
                unprepared.remove(note.id());
            } else if (note.subtask() % origin.parallelism() == origin.subtask()) {
                unprepared.put(note.id(), note.run());
            }
        });
        for (TxnID id : own) {
            abort(id);
        }
        abortIfOrphaned(unprepared);
    }

    private void abortIfOrphaned(Map<TxnID, String> unprepared) throws IOException {
        try (CloseableRegistry names = new CloseableRegistry()) {
            for (String run : Set.copyOf(unprepared.values())) {
                try {
                    names.registerCloseable(Futures.get(journal.writer(run)));
                } catch (PulsarClientException.ProducerBusyException alive) {
                    unprepared.values().removeIf(run::equals);
                }
            }
            if (!unprepared.isEmpty()) {
                journal.read(message -> {
                    TransactionNote note = TransactionNote.of(message);
                    if (note.isPrepared()) {
                        unprepared.remove(note.id());
                    }
                });
            }
        }
        for (TxnID id : unprepared.keySet()) {
            abort(id);
        }
    }

    private void abort(TxnID id) throws IOException {
        try {
            coordinator.abort(id);
        } catch (TransactionNotFoundException | InvalidTxnStatusException e) {
            LOG.debug("Transaction {} has ended already: {}", id, e.getMessage());
        }
    }
}
