package io.github.v5adapters.producer;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.internal.Internal;
import io.github.v5adapters.internal.PulsarExceptions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SchemaSerializationException;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.apache.pulsar.client.api.interceptor.ProducerInterceptor;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.client.api.v5.ProducerBuilder;
import org.apache.pulsar.client.api.v5.PulsarClient;
import org.jspecify.annotations.Nullable;

/**
 * A V5 producer behind v4's {@link Producer}.
 *
 * <p>{@code keyBytes}, {@code orderingKey} and key-value schemas with SEPARATED encoding are refused, because V5 would
 * lose the key or its order. Sequence ids count, and deduplicate, within a segment. Restore a stored message id with
 * {@link io.github.v5adapters.message.MessageIds#fromByteArray}.
 *
 * <p>Any thread may call it. One thread's messages with the same key are stored in the order of its calls, blocking or
 * not, also across splits and schemas. As in v4, futures complete on Pulsar's IO threads, so their callbacks must not
 * block. A callback may send asynchronously; when there is no room, that send fails rather than waits.
 *
 * <p>Failures have v4's types. An interrupt ends a blocking call with {@link PulsarClientException} and stays set; the
 * message may still be stored.
 *
 * @param <T> the type of the values
 */
public final class V5ProducerAdapter<T> implements Producer<T> {
    private final String topic;
    private final String name;
    private final Schema<T> schema;
    private final Channel main;
    private final SchemaSwitch schemaSwitch;
    private final SendLedger ledger;
    private final Interceptors interceptors;
    private final Sender sender;
    private final Runnable onClosed;
    private final AtomicBoolean closing = new AtomicBoolean();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    private V5ProducerAdapter(
            ChannelFactory<T> factory, Channel main, List<ProducerInterceptor> interceptors, Runnable onClosed) {
        this.topic = factory.topic();
        this.name = main.name();
        this.schema = factory.schema();
        this.main = main;
        this.schemaSwitch = new SchemaSwitch(main, factory);
        this.ledger = new SendLedger(factory.host()::execute, main::recover);
        this.interceptors = new Interceptors(interceptors, topic);
        this.sender = new Sender(this, factory, schemaSwitch, ledger, this.interceptors);
        this.onClosed = onClosed;
    }

    /**
     * Creates a producer and attaches it to the topic's segments.
     *
     * @param client stays open when the producer closes
     * @param configure sets the topic and any other setting on V5's builder, whose defaults apply. It is called again,
     *     on another thread, for each schema given to {@link #newMessage(Schema)}.
     * @throws PulsarClientException if the settings or the schema cannot work, or the broker refuses the producer
     */
    public static <T> V5ProducerAdapter<T> create(
            PulsarClient client, Schema<T> schema, Consumer<ProducerBuilder<T>> configure)
            throws PulsarClientException {
        return create(client, schema, configure, List.of(), () -> {});
    }

    /** As {@link #create}, without blocking. If the future is cancelled, the producer is closed when it arrives. */
    public static <T> CompletableFuture<V5ProducerAdapter<T>> createAsync(
            PulsarClient client, Schema<T> schema, Consumer<ProducerBuilder<T>> configure) {
        return createAsync(client, schema, configure, List.of(), () -> {});
    }

    /**
     * As the public form, with v4's interceptors and a task that runs once when the producer has closed.
     *
     * @hidden
     */
    @Internal
    @SuppressWarnings("FutureReturnValueIgnored") // nobody is left to tell how the close ended
    public static <T> V5ProducerAdapter<T> create(
            PulsarClient client,
            Schema<T> schema,
            Consumer<ProducerBuilder<T>> configure,
            List<ProducerInterceptor> interceptors,
            Runnable onClosed)
            throws PulsarClientException {
        CompletableFuture<V5ProducerAdapter<T>> created =
                createAsync(client, schema, configure, interceptors, onClosed);
        try {
            return PulsarExceptions.await(created);
        } catch (PulsarClientException e) {
            created.thenCompose(Producer::closeAsync); // after an interrupt, it may still arrive
            throw e;
        }
    }

    /**
     * As the public form, with v4's interceptors and a task that runs once when the producer has closed.
     *
     * @hidden
     */
    @Internal
    @SuppressWarnings("FutureReturnValueIgnored") // the callback passes the outcome on
    public static <T> CompletableFuture<V5ProducerAdapter<T>> createAsync(
            PulsarClient client,
            Schema<T> schema,
            Consumer<ProducerBuilder<T>> configure,
            List<ProducerInterceptor> interceptors,
            Runnable onClosed) {
        List<ProducerInterceptor> ownInterceptors = List.copyOf(interceptors);
        requireNonNull(onClosed, "onClosed");
        ChannelFactory<T> factory = new ChannelFactory<>(client, schema, configure);
        CompletableFuture<V5ProducerAdapter<T>> created = new CompletableFuture<>();
        factory.openMain()
                .thenApply(main -> new V5ProducerAdapter<>(factory, main, ownInterceptors, onClosed))
                .whenComplete((producer, failure) -> {
                    if (failure != null) {
                        Throwable cause = PulsarExceptions.unwrap(failure);
                        created.completeExceptionally(
                                cause instanceof RuntimeException ? cause : PulsarExceptions.toV4(cause));
                        return;
                    }
                    // This may be V5's dispatch thread, where a callback that sends could wait for ever for memory.
                    factory.host().execute(() -> {
                        if (!created.complete(producer)) {
                            producer.closeAsync();
                        }
                    });
                });
        return created;
    }

    /** Returns the topic's name as it was given. */
    @Override
    public String getTopic() {
        return topic;
    }

    /** Returns the name that was set, or one from the broker. Messages carry the name of their segment's producer. */
    @Override
    public String getProducerName() {
        return name;
    }

    @Override
    public MessageId send(@Nullable T message) throws PulsarClientException {
        return sender.await(sender.send(schema, null, null, message, null));
    }

    @Override
    public CompletableFuture<MessageId> sendAsync(@Nullable T message) {
        try {
            return sender.send(schema, null, null, message, null);
        } catch (SchemaSerializationException e) {
            return sender.refuse(e);
        }
    }

    @Override
    public TypedMessageBuilder<T> newMessage() {
        return new MessageBuilderAdapter<>(sender, schema, null);
    }

    /**
     * Starts a message with a schema of its own. Each schema takes a V5 producer, of which the 16 most recently used
     * stay open, and a key that changes its schema first waits for its previous send.
     *
     * @throws UnsupportedOperationException for another schema with exclusive access, or for a refused schema
     */
    @Override
    public <V> TypedMessageBuilder<V> newMessage(Schema<V> schema) {
        return new MessageBuilderAdapter<>(sender, usable(schema), null);
    }

    /**
     * Starts a message in a transaction.
     *
     * @throws IllegalArgumentException if the transaction is not a {@link V5TransactionAdapter}
     */
    @Override
    public TypedMessageBuilder<T> newMessage(Transaction txn) {
        return newMessage(schema, txn);
    }

    /** Combines {@link #newMessage(Schema)} and {@link #newMessage(Transaction)}. */
    @Override
    public <V> TypedMessageBuilder<V> newMessage(Schema<V> schema, Transaction txn) {
        return new MessageBuilderAdapter<>(sender, usable(schema), V5TransactionAdapter.require(txn, topic));
    }

    private <V> Schema<V> usable(@Nullable Schema<V> schema) {
        if (schema == null) {
            throw new IllegalArgumentException("A message's schema must not be null.");
        }
        sender.extraSchema(schema);
        return schema;
    }

    /**
     * Sends the open batches, and waits until every earlier future is done. As in v4, it can return normally although
     * an earlier send failed: a checkpoint needs {@link #barrier}.
     */
    @Override
    public void flush() throws PulsarClientException {
        sender.await(ledger.flush());
    }

    @Override
    public CompletableFuture<Void> flushAsync() {
        return hurried(ledger.flush());
    }

    /**
     * Waits for every earlier send, and throws if any send since the last barrier failed, however long ago. When it
     * returns normally, the broker has stored them all.
     *
     * <p>A failure is thrown once, so fail the checkpoint and go back to the last good one. A barrier that is
     * interrupted leaves its failures to the next.
     *
     * @throws PulsarClientException the first failure since the last barrier
     */
    public void barrier() throws PulsarClientException {
        CompletableFuture<Void> barrier = ledger.barrier();
        try {
            sender.await(barrier);
        } catch (PulsarClientException e) {
            // After an interrupt the barrier may have ended meanwhile, and then its outcome is ours to report.
            if (!barrier.cancel(false) && barrier.isCompletedExceptionally()) {
                throw PulsarExceptions.toV4(
                        barrier.handle((done, failure) -> failure).join());
            }
            throw e;
        }
    }

    /** As {@link #barrier}, without blocking. If the future is cancelled, its failures are left to the next barrier. */
    public CompletableFuture<Void> barrierAsync() {
        return hurried(ledger.barrier());
    }

    private CompletableFuture<Void> hurried(CompletableFuture<Void> sends) {
        sender.hurry(sends);
        return sends;
    }

    /** Returns the highest sequence id published to any segment. Ids that you do not set count within each segment. */
    @Override
    public long getLastSequenceId() {
        return Math.max(main.lastSequenceId(), schemaSwitch.lastSequenceId());
    }

    /** Returns live statistics. Totals are exact, and latencies come from a sample of one send in 64. */
    @Override
    @SuppressWarnings("deprecation") // the interface's own return type
    public org.apache.pulsar.client.api.ProducerStats getStats() {
        return ledger.stats();
    }

    @Override
    public boolean isConnected() {
        return !closing.get() && main.isConnected();
    }

    @Override
    public long getLastDisconnectedTimestamp() {
        return main.lastDisconnected();
    }

    /** Returns 0, as for any topic without partitions. Segments are not partitions: their number changes. */
    @Override
    public int getNumOfPartitions() {
        return 0;
    }

    /**
     * Fails the pending sends, as v4 does, so flush first. When it returns, every future is done. Closing again does
     * nothing.
     */
    @Override
    public void close() throws PulsarClientException {
        PulsarExceptions.await(closeAsync());
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        if (closing.compareAndSet(false, true)) {
            CompletableFuture<Void> steps = CompletableFuture.allOf(schemaSwitch.close(), main.close())
                    .thenCompose(channelsClosed -> ledger.drained())
                    .whenComplete((drained, failure) -> interceptors.close())
                    // As in v4, a schema that fails to close does not keep the producer open.
                    .thenCompose(drained -> schema.closeAsync().exceptionally(failure -> null))
                    .whenComplete((done, failure) -> onClosed.run());
            PulsarExceptions.relay(steps, closed);
        }
        return PulsarExceptions.mapped(closed);
    }

    @Override
    public String toString() {
        return "V5ProducerAdapter[" + topic + ", " + name + "]";
    }
}
