package io.github.v5adapters.client;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.internal.ClassPathCheck;
import io.github.v5adapters.internal.Clients;
import io.github.v5adapters.internal.Configurations;
import io.github.v5adapters.internal.Layout;
import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.internal.SegmentPosition;
import io.github.v5adapters.resolver.ClientApi;
import io.github.v5adapters.resolver.TopicDomain;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TableViewBuilder;
import org.apache.pulsar.client.api.transaction.TransactionBuilder;
import org.apache.pulsar.client.api.transaction.TransactionCoordinatorClient;
import org.jspecify.annotations.Nullable;

/**
 * A v4 {@link PulsarClient} that also serves scalable ({@code topic://}) topics.
 *
 * <p><b>On a scalable topic, order is per key.</b> Exclusive, Failover and Key_Shared subscriptions are all streams,
 * whose consumers share the keys: a second Exclusive consumer is not refused, and no Failover consumer stands by.
 *
 * <p>Each producer, consumer and reader goes to V5 or to v4 as a whole, and those of v4 are Pulsar's own objects. With
 * V5, a setting is honoured, or refused by {@code create} or {@code subscribe} with an {@code
 * InvalidConfigurationException}, or ignored with one warning if it only tunes speed. A method that V5 cannot serve
 * fails with a {@code NotSupportedException}. Each error names the way out.
 *
 * <p>Any thread may call it.
 */
public final class V5ClientAdapter implements PulsarClient {
    private final ClientContext context;
    private final AtomicBoolean closing = new AtomicBoolean();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    private V5ClientAdapter(ClientContext context) {
        this.context = context;
    }

    /**
     * Builds a client that serves {@code topic://} topics with V5, and all others with v4. Client settings that V5
     * cannot take are refused at its first use. A classic name whose topic has been migrated is refused too.
     *
     * @param builder from {@link PulsarClient#builder()}, in place of calling its {@code build()}
     * @throws IllegalStateException if an older or shaded Pulsar client is on the class path
     */
    public static V5ClientAdapter create(ClientBuilder builder) throws PulsarClientException {
        return build(builder, null);
    }

    /**
     * Builds a client that serves every topic with one API. {@link ClientApi#V5} drives {@code persistent://} topics
     * too, and follows them through a migration. {@link ClientApi#V4} refuses {@code topic://} topics.
     *
     * @param builder from {@link PulsarClient#builder()}, in place of calling its {@code build()}
     * @throws IllegalStateException if an older or shaded Pulsar client is on the class path
     */
    public static V5ClientAdapter create(ClientBuilder builder, ClientApi api) throws PulsarClientException {
        return build(builder, requireNonNull(api, "api"));
    }

    private static V5ClientAdapter build(ClientBuilder builder, @Nullable ClientApi api) throws PulsarClientException {
        requireNonNull(builder, "builder");
        ClassPathCheck.run(V5ClientAdapter.class.getClassLoader());
        Clients.requireSupport();
        Configurations.requireSupport();
        Layout.requireSupport();
        SegmentPosition.requireSupport();
        PulsarClient v4 = builder.build(); // this also resolves the builder's authentication plugin
        try {
            Warnings warnings = new Warnings();
            LazyV5Client v5 = new LazyV5Client(Clients.settingsOf(builder), Clients.sharesResources(builder), warnings);
            if (api == ClientApi.V5) {
                v5.check();
            }
            return new V5ClientAdapter(new ClientContext(v4, v5, new Router(v4, api), warnings));
        } catch (PulsarClientException | RuntimeException e) {
            v4.shutdown();
            throw e;
        }
    }

    /**
     * Returns the V5 client that this adapter uses, and makes it if this is its first use. It closes with the adapter:
     * do not close it yourself.
     *
     * @throws PulsarClientException if the adapter is closed, or V5 cannot take a setting of the client
     */
    public org.apache.pulsar.client.api.v5.PulsarClient v5() throws PulsarClientException {
        return context.v5.get();
    }

    @Override
    public ProducerBuilder<byte[]> newProducer() {
        return newProducer(Schema.BYTES);
    }

    @Override
    public <T> ProducerBuilder<T> newProducer(Schema<T> schema) {
        return new AdapterProducerBuilder<>(context, schema);
    }

    @Override
    public ConsumerBuilder<byte[]> newConsumer() {
        return newConsumer(Schema.BYTES);
    }

    @Override
    public <T> ConsumerBuilder<T> newConsumer(Schema<T> schema) {
        return new AdapterConsumerBuilder<>(this, context, schema);
    }

    @Override
    public ReaderBuilder<byte[]> newReader() {
        return newReader(Schema.BYTES);
    }

    @Override
    public <T> ReaderBuilder<T> newReader(Schema<T> schema) {
        return new AdapterReaderBuilder<>(context, schema);
    }

    /**
     * As {@link #newTableView(Schema)}.
     *
     * @deprecated as in v4
     */
    @Override
    @Deprecated
    @SuppressWarnings("InlineMeSuggester") // the interface's method
    public <T> TableViewBuilder<T> newTableViewBuilder(Schema<T> schema) {
        return newTableView(schema);
    }

    @Override
    public TableViewBuilder<byte[]> newTableView() {
        return newTableView(Schema.BYTES);
    }

    /** Returns a builder that refuses the topics which V5 serves. */
    @Override
    public <T> TableViewBuilder<T> newTableView(Schema<T> schema) {
        return new AdapterTableViewBuilder<>(context, context.v4.newTableView(schema));
    }

    /**
     * Returns a builder of transactions that serve either classic or scalable topics, as the first use of each decides.
     * Using the other kind then fails. Where no {@link ClientApi} was chosen, each transaction is opened on both
     * coordinators, and has the id of the classic one.
     */
    @Override
    public TransactionBuilder newTransaction() {
        return new AdapterTransactionBuilder(context);
    }

    /** Returns the coordinator of classic topics, which knows nothing of what a transaction did on scalable ones. */
    @Override
    public TransactionCoordinatorClient getTransactionCoordinatorClient() {
        return context.v4.getTransactionCoordinatorClient();
    }

    @Override
    public void updateServiceUrl(String serviceUrl) throws PulsarClientException {
        context.v5.updateServiceUrl(serviceUrl);
        context.v4.updateServiceUrl(serviceUrl);
    }

    /** Answers for a scalable topic as for one without partitions: its segments cannot be addressed. */
    @Override
    public CompletableFuture<List<String>> getPartitionsForTopic(String topic, boolean metadataAutoCreationEnabled) {
        return TopicDomain.of(topic) == TopicDomain.SCALABLE
                ? CompletableFuture.completedFuture(List.of(topic))
                : context.v4.getPartitionsForTopic(topic, metadataAutoCreationEnabled);
    }

    /** Closes all producers, consumers and readers, which hands over their finished acks, and then both clients. */
    @Override
    public void close() throws PulsarClientException {
        PulsarExceptions.await(closeAsync());
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        if (!closing.getAndSet(true)) {
            var v5 = context.v5.retire();
            CompletableFuture<Void> both = context.closeAll()
                    .thenCompose(parts -> CompletableFuture.allOf(
                            context.v4.closeAsync(),
                            v5.map(client -> client.closeAsync()).orElse(CompletableFuture.completedFuture(null))));
            PulsarExceptions.relay(both, closed);
        }
        return PulsarExceptions.mapped(closed);
    }

    /** Stops both clients at once. Finished acks may be lost, so their messages come again. */
    @Override
    public void shutdown() throws PulsarClientException {
        var v5 = context.v5.retire();
        var unused = context.closeAll();
        try {
            v5.ifPresent(client -> client.shutdown());
        } finally {
            context.v4.shutdown();
            closing.set(true);
            closed.complete(null);
        }
    }

    @Override
    public boolean isClosed() {
        return closing.get() || context.v4.isClosed();
    }
}
