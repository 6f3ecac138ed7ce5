package io.github.v5adapters.flink.sink;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.client.Segment;
import io.github.v5adapters.flink.internal.Connection;
import io.github.v5adapters.flink.internal.Futures;
import io.github.v5adapters.flink.internal.Position;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.transaction.TransactionCoordinatorClientException.InvalidTxnStatusException;
import org.apache.pulsar.client.api.transaction.TransactionCoordinatorClientException.TransactionNotFoundException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Commits transactions by their ids, whichever process began them. To commit one again is harmless. */
final class TransactionCommitter implements Committer<PreparedTransaction> {
    private static final Logger LOG = LoggerFactory.getLogger(TransactionCommitter.class);
    private static final int PATIENCE_SECONDS = 60;

    private final SinkSettings settings;

    /** The restored state may hold transactions on a topic that the sink no longer writes. */
    private final Map<String, Commits> commits = new HashMap<>();

    /** Made at first use, since a sink without transactions has a committer too. */
    private @Nullable Connection connection;

    TransactionCommitter(SinkSettings settings) {
        this.settings = settings;
    }

    /** Any other failure fails the task, whose restart tries again. */
    @Override
    public void commit(Collection<CommitRequest<PreparedTransaction>> requests) throws IOException {
        for (CommitRequest<PreparedTransaction> request : requests) {
            PreparedTransaction transaction = request.getCommittable();
            Commits known = commitsOn(transaction.topic());
            try {
                connection().transactions().getTransactionCoordinatorClient().commit(transaction.id());
                known.committed(transaction);
            } catch (InvalidTxnStatusException e) {
                reportLoss(request, "timed out or was aborted before its commit, so its records are lost", e);
            } catch (TransactionNotFoundException e) {
                if (known.isNoted(transaction) || isVisible(transaction)) {
                    known.committed(transaction);
                    request.signalAlreadyCommitted();
                } else {
                    reportLoss(
                            request,
                            "is too old for the coordinator to know, and its records cannot be read. Either it timed out"
                                    + " before its commit and they are lost, or the job was killed and the topic's retention has passed",
                            e);
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        commits.values().forEach(Commits::close);
        if (connection != null) {
            connection.close();
        }
    }

    private Connection connection() throws IOException {
        if (connection == null) {
            connection = settings.connect(true);
        }
        return connection;
    }

    private Commits commitsOn(String topic) throws IOException {
        Commits known = commits.get(topic);
        if (known == null) {
            known = new Commits(connection().classic(), topic);
            commits.put(topic, known);
        }
        return known;
    }

    /** A reader gets a transaction's messages only if it was committed. */
    private boolean isVisible(PreparedTransaction transaction) throws IOException {
        Optional<Segment> segment = Futures.get(connection().adapter().segments(transaction.topic())).stream()
                .filter(listed -> listed.id() == transaction.segment())
                .findFirst();
        if (segment.isEmpty()) {
            return false;
        }
        try (Reader<byte[]> reader = transaction
                .position()
                .startAtEntry(connection().adapter().newReader(), transaction.segment())
                .topic(segment.get().topic())
                .receiverQueueSize(1)
                .create()) {
            Message<byte[]> first = reader.hasMessageAvailable() ? reader.readNext(PATIENCE_SECONDS, SECONDS) : null;
            return first != null && locate(first.getMessageId()).equals(transaction.position());
        }
    }

    /** Returns the entry where a message begins, which for a chunked one is not the entry of its id. */
    static Position locate(MessageId message) {
        MessageIdAdv id = (MessageIdAdv) message;
        return Position.endOf(Objects.requireNonNullElse(id.getFirstChunkMessageId(), id));
    }

    private void reportLoss(CommitRequest<PreparedTransaction> request, String what, Exception cause)
            throws IOException {
        PreparedTransaction transaction = request.getCommittable();
        String problem = "Transaction " + transaction.id() + " on '" + transaction.topic() + "' " + what
                + ". The sink's transaction timeout must be longer than any outage of the job.";
        if (settings.failOnDataLoss()) {
            throw new IOException(
                    problem + " Restore an earlier savepoint, or to go on without the records call"
                            + " setFailOnDataLoss(false), or in SQL set 'sink.fail-on-data-loss' = 'false'.",
                    cause);
        }
        commitsOn(transaction.topic()).lost(transaction);
        LOG.error("{} The job goes on without the records.", problem, cause);
        request.signalFailedWithKnownReason(cause);
    }
}
