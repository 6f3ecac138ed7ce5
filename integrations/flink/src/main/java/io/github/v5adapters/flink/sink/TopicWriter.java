package io.github.v5adapters.flink.sink;

import io.github.v5adapters.flink.internal.Connection;
import io.github.v5adapters.flink.internal.Futures;
import io.github.v5adapters.flink.internal.ValueFormat;
import io.github.v5adapters.producer.V5ProducerAdapter;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.connector.sink2.CommittingSinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.flink.util.IOUtils;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.jspecify.annotations.Nullable;

/** One subtask of the sink. The task's thread calls it. */
final class TopicWriter<T, V>
        implements StatefulSinkWriter<T, WriterState>, CommittingSinkWriter<T, PreparedTransaction> {
    private final SinkSettings settings;
    private final MessageSerializer<T, V> serializer;
    private final SinkWriterMetricGroup metrics;
    private final Connection connection;
    private final V5ProducerAdapter<V> producer;

    /** Null unless it writes exactly once. */
    private final @Nullable OpenTransactions transactions;

    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    /** The last send since the last checkpoint, and the time of the first. */
    private @Nullable CompletableFuture<MessageId> lastSend;

    private long firstSendMillis;
    private long bytesCounted;

    TopicWriter(
            SinkSettings settings,
            Schema<V> schema,
            MessageSerializer<T, V> serializer,
            SinkWriterMetricGroup metrics,
            Origin origin)
            throws IOException {
        this.settings = settings;
        this.serializer = serializer;
        this.metrics = metrics;
        boolean mayHaveLeftovers =
                settings.isTransactional() || !origin.restored().isEmpty();
        connection = settings.connect(mayHaveLeftovers);
        try {
            producer = newProducer(schemaFor(schema));
            OpenTransactions cleared = mayHaveLeftovers ? new OpenTransactions(connection, settings, origin) : null;
            transactions = settings.isTransactional() ? cleared : null;
        } catch (IOException | RuntimeException e) {
            IOUtils.closeQuietly(connection);
            throw e;
        }
    }

    @Override
    public void write(T record, Context context) throws IOException {
        throwIfFailed();
        TypedMessageBuilder<V> message =
                transactions != null ? producer.newMessage(transactions.current()) : producer.newMessage();
        Long timestamp = context.timestamp();
        if (timestamp != null && timestamp > 0) {
            message.eventTime(timestamp);
        }
        serializer.serialize(record, message);
        if (lastSend == null) {
            firstSendMillis = System.currentTimeMillis();
        }
        lastSend = message.sendAsync().whenComplete(this::sent);
        metrics.getNumRecordsSendCounter().inc();
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
        if (endOfInput || settings.guarantee() != DeliveryGuarantee.NONE) {
            try {
                producer.barrier();
            } catch (PulsarClientException e) {
                failure.compareAndSet(null, e);
            }
        }
        throwIfFailed();
        countBytes();
    }

    /** Whatever is wrong with the transaction must show here, while the job can still go back to before its records. */
    @Override
    public Collection<PreparedTransaction> prepareCommit() throws IOException {
        if (transactions == null || lastSend == null) {
            return List.of();
        }
        Transaction transaction = transactions.current();
        if (transaction.getState() != Transaction.State.OPEN) {
            throw timedOut(transaction, null);
        }
        if (producer.getLastDisconnectedTimestamp() >= firstSendMillis) {
            throw new IOException("The connection to '" + settings.topic() + "' dropped during transaction "
                    + transaction.getTxnID() + ", so a message may have been stored twice. The job must go back to its"
                    + " last checkpoint.");
        }
        MessageIdAdv sent = (MessageIdAdv) Futures.get(lastSend);
        lastSend = null;
        return List.of(transactions.prepare(sent));
    }

    @Override
    public List<WriterState> snapshotState(long checkpointId) throws IOException {
        return transactions == null ? List.of() : List.of(transactions.snapshot(checkpointId));
    }

    @Override
    public void close() throws IOException {
        try (connection) {
            if (transactions != null) {
                transactions.abort();
            }
        }
    }

    @SuppressWarnings("unchecked") // a serializer that knows its format writes bytes
    private Schema<V> schemaFor(Schema<V> given) throws IOException {
        if (!(serializer instanceof ValueFormat.Known table)) {
            return given;
        }
        Optional<SchemaInfo> existing =
                Futures.get(((PulsarClientImpl) connection.classic()).getSchema(settings.topic()));
        return (Schema<V>) table.format().on(settings.topic(), existing.orElse(null));
    }

    private V5ProducerAdapter<V> newProducer(Schema<V> schema) throws IOException {
        try {
            return (V5ProducerAdapter<V>) connection
                    .adapter()
                    .newProducer(schema)
                    .loadConf(settings.producer().toMap())
                    .topic(settings.topic())
                    .blockIfQueueFull(true)
                    .create();
        } catch (PulsarClientException.IncompatibleSchemaException e) {
            throw new IOException(
                    "The broker refuses the sink's schema for '" + settings.topic() + "': write the topic's fields"
                            + " and types, with NOT NULL where they allow no null, or change the namespace's schema policies. In SQL,"
                            + " 'sink.register-schema' = 'false' writes under the topic's own schema.",
                    e);
        }
    }

    /** Pulsar's threads call it. */
    private void sent(@Nullable MessageId id, @Nullable Throwable thrown) {
        if (thrown != null) {
            failure.compareAndSet(null, thrown);
        }
    }

    private void throwIfFailed() throws IOException {
        Throwable thrown = failure.get();
        if (thrown == null) {
            return;
        }
        metrics.getNumRecordsSendErrorsCounter().inc();
        if (transactions != null && transactions.current().getState() == Transaction.State.TIME_OUT) {
            throw timedOut(transactions.current(), thrown);
        }
        throw new IOException("Cannot write to '" + settings.topic() + "'", thrown);
    }

    private IOException timedOut(Transaction transaction, @Nullable Throwable cause) {
        return new IOException(
                "Transaction " + transaction.getTxnID() + " on '" + settings.topic() + "' timed out after "
                        + settings.transactionTimeout().toMillis() + " ms, before a checkpoint took it: turn"
                        + " checkpoints on, take them more often, or raise the sink's transaction timeout.",
                cause);
    }

    @SuppressWarnings("deprecation") // the statistics are the only count of bytes that needs no copy of each value
    private void countBytes() {
        long total = producer.getStats().getTotalBytesSent();
        metrics.getNumBytesSendCounter().inc(total - bytesCounted);
        bytesCounted = total;
    }
}
