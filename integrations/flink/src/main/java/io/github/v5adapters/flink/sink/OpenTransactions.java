package io.github.v5adapters.flink.sink;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.flink.internal.Connection;
import io.github.v5adapters.flink.internal.Futures;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The transactions of one writer, until it has prepared them. The task's thread calls it.
 *
 * <p>The coordinator cannot be asked which transactions a dead writer has left. So each is noted in a journal before its
 * first message, where a later writer finds the {@link Leftovers}.
 */
final class OpenTransactions {
    private static final Logger LOG = LoggerFactory.getLogger(OpenTransactions.class);
    private static final int CLOSE_SECONDS = 5;

    /** Notes that one checkpoint drops at most, so that it is not held up. */
    private static final int MAX_DROPS = 10_000;

    /** The time of the journal's last disconnect tells later whether there was another. */
    private record Begun(Transaction transaction, TransactionNote note, long disconnectedMillis) {}

    private final PulsarClient client;
    private final SinkSettings settings;
    private final UUID owner;
    private final int subtask;
    private final String run = UUID.randomUUID().toString();
    private final Consumer<byte[]> keeper;
    private final Producer<byte[]> notes;

    private @Nullable Begun begun;
    private @Nullable Message<byte[]> oldestNote;
    private long lastCheckpoint;
    private long prepared;

    /** Aborts what earlier writers have left. */
    OpenTransactions(Connection connection, SinkSettings settings, Origin origin) throws IOException {
        this.settings = settings;
        client = connection.transactions();
        owner = origin.owners().get(0);
        subtask = origin.subtask();
        lastCheckpoint = origin.checkpoint();
        Journal journal = Journal.ofOpen(connection.classic(), settings.topic());
        try {
            keeper = Futures.get(journal.keep());
            notes = Futures.get(journal.writer(run));
        } catch (IOException e) {
            throw journal.unusable(e);
        }
        new Leftovers(client.getTransactionCoordinatorClient(), journal, origin).abort();
        Journal.ofCommitted(connection.classic(), settings.topic()).requireUsable();
    }

    Transaction current() throws IOException {
        if (begun == null) {
            Transaction transaction = Futures.get(client.newTransaction()
                    .withTransactionTimeout(settings.transactionTimeout().toMillis(), MILLISECONDS)
                    .build());
            var note = new TransactionNote(transaction.getTxnID(), owner, run, subtask, lastCheckpoint, false);
            begun = new Begun(transaction, note, notes.getLastDisconnectedTimestamp());
            write(note);
        }
        return begun.transaction;
    }

    /** Leaves the current one to the committer. It takes the id of one of its messages. */
    PreparedTransaction prepare(MessageIdAdv sent) throws IOException {
        Begun current = requireNonNull(begun);
        write(current.note.prepared());
        if (notes.getLastDisconnectedTimestamp() != current.disconnectedMillis) {
            throw new IOException(
                    "The connection to '" + notes.getTopic() + "' dropped during transaction " + current.note.id()
                            + ", so another writer may have aborted it. The job must go back to its last checkpoint.");
        }
        begun = null;
        return new PreparedTransaction(
                current.note.id(),
                settings.topic(),
                sent.getPartitionIndex(),
                TransactionCommitter.locate(sent),
                run,
                ++prepared);
    }

    WriterState snapshot(long checkpoint) throws IOException {
        lastCheckpoint = checkpoint;
        dropExpiredNotes();
        return new WriterState(owner, null);
    }

    /** Goes to the coordinator itself, since a transaction's own abort waits for its sends. */
    void abort() {
        try {
            Begun open = begun;
            begun = null;
            if (open != null) {
                client.getTransactionCoordinatorClient()
                        .abortAsync(open.note.id())
                        .get(CLOSE_SECONDS, SECONDS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (ExecutionException | TimeoutException e) {
            LOG.warn("Cannot abort the open transaction now. The next writer or its timeout will.", e);
        }
    }

    /** A note's event time is when its transaction has timed out. */
    private void write(TransactionNote note) throws IOException {
        Journal.note(notes, note.toProperties())
                .eventTime(System.currentTimeMillis()
                        + settings.transactionTimeout().toMillis())
                .send();
    }

    private void dropExpiredNotes() throws IOException {
        for (int drops = 0; drops < MAX_DROPS; drops++) {
            if (oldestNote == null) {
                oldestNote = keeper.receive(0, MILLISECONDS);
            }
            if (oldestNote == null || oldestNote.getEventTime() > System.currentTimeMillis()) {
                return;
            }
            var unused = keeper.acknowledgeAsync(oldestNote); // if this fails, the note comes again
            oldestNote = null;
        }
    }
}
