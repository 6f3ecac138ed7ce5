package io.github.v5adapters.client;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.internal.access.V5Clients;
import io.github.v5adapters.internal.admin.AdminRegistry;
import io.github.v5adapters.internal.admin.NoRegistry;
import io.github.v5adapters.internal.admin.Registry;
import io.github.v5adapters.internal.classic.PulsarExceptions;
import io.github.v5adapters.internal.client.AdapterClient;
import io.github.v5adapters.internal.client.ClassPathCheck;
import io.github.v5adapters.internal.engine.Engine;
import io.github.v5adapters.internal.plumbing.Warnings;
import io.github.v5adapters.resolver.ClientApi;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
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
import org.apache.pulsar.client.impl.ClientBuilderImpl;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import org.apache.pulsar.client.impl.conf.ClientConfigurationData;
import org.jspecify.annotations.Nullable;

/**
 * A v4 {@link PulsarClient} that also serves scalable ({@code topic://}) topics.
 *
 * <p><b>On a scalable topic, order is per key</b>, as on a partitioned one. A durable subscription must be recorded with
 * the broker, or a split loses its backlog: see {@link Builder#webServiceUrl}.
 *
 * <p>Classic topics get Pulsar's own producers, consumers and readers. On a scalable topic, each of them is one of
 * Pulsar's for every segment, behind the usual interface. A setting is honoured, or else {@code create} or {@code
 * subscribe} refuses it and names the way out.
 *
 * <p>Any thread may call it.
 */
public final class V5ClientAdapter implements PulsarClient {
    private final AdapterClient client;

    private V5ClientAdapter(AdapterClient client) {
        this.client = client;
    }

    /**
     * Starts a client that builds Pulsar's own, and closes it in the end.
     *
     * @param builder from {@link PulsarClient#builder()}, in place of calling its {@code build()}
     * @throws IllegalStateException if an older Pulsar client is on the class path
     */
    public static Builder builder(ClientBuilder builder) {
        return new Builder(requireNonNull(builder, "builder"), null, null);
    }

    /**
     * Starts a client on the connections, threads and memory limit of an existing one. Closing the adapter closes what
     * was made through it, and leaves the existing client open.
     *
     * @param existing what {@link ClientBuilder#build()} returned
     * @throws IllegalStateException if an older Pulsar client is on the class path
     */
    public static Builder builder(PulsarClient existing) {
        return new Builder(null, requireNonNull(existing, "existing"), null);
    }

    /**
     * Starts a client on the connections, threads and memory limit of a V5 client. Closing the adapter closes what was made
     * through it, and leaves that client open.
     *
     * @param existing what V5's builder returned
     * @throws IllegalStateException if an older Pulsar client is on the class path
     */
    public static Builder builder(org.apache.pulsar.client.api.v5.PulsarClient existing) {
        return new Builder(null, null, requireNonNull(existing, "existing"));
    }

    /**
     * Returns the segments that a scalable topic has now, parents before their children. It is for frameworks that
     * assign work themselves. The future fails with {@code TopicDoesNotExistException} if there is no such topic.
     *
     * <p>With {@link ClientApi#V5} it also takes a {@code persistent://} name. The partitions are then the segments, and a
     * migration seals them.
     */
    public CompletableFuture<List<Segment>> segments(String topic) {
        return client.segments(topic, (info, name) -> new Listed(info.id(), name, info.parents(), info.isSealed()));
    }

    /**
     * Returns the subscriptions on each of a topic's {@linkplain #segments segments}, by the segment's id. Those of readers
     * are among them. It needs the {@linkplain Builder#webServiceUrl web service URL}, and makes a request for each segment.
     */
    public CompletableFuture<Map<Long, List<Cursor>>> cursors(String topic) {
        return client.cursors(
                topic, (name, stats) -> new Counted(name, stats.msgBacklog, Map.copyOf(stats.subscriptionProperties)));
    }

    /** Returns the scalable topics whose full names match a pattern, such as {@code topic://shop/eu/orders-.*}. */
    public CompletableFuture<Set<String>> topics(Pattern pattern) {
        return client.topics(pattern);
    }

    /**
     * Returns why open producers, consumers and readers cannot go on, in a sentence each. The list is empty if all can. It
     * is for health checks, and asks the broker nothing.
     *
     * <p>It leaves out Pulsar's own objects on classic topics, and a disconnect that has lasted less than five seconds.
     */
    public List<String> problems() {
        return client.problems();
    }

    /**
     * Returns the V5 client that this adapter was built on. Otherwise it makes one at the first call, with the same
     * settings but connections of its own. That one closes with the adapter: do not close it yourself.
     *
     * @throws PulsarClientException if the adapter is closed, or V5 cannot take a setting of the client
     */
    public org.apache.pulsar.client.api.v5.PulsarClient v5() throws PulsarClientException {
        return client.v5();
    }

    @Override
    public ProducerBuilder<byte[]> newProducer() {
        return newProducer(Schema.BYTES);
    }

    @Override
    public <T> ProducerBuilder<T> newProducer(Schema<T> schema) {
        return client.newProducer(schema);
    }

    @Override
    public ConsumerBuilder<byte[]> newConsumer() {
        return newConsumer(Schema.BYTES);
    }

    @Override
    public <T> ConsumerBuilder<T> newConsumer(Schema<T> schema) {
        return client.newConsumer(schema);
    }

    @Override
    public ReaderBuilder<byte[]> newReader() {
        return newReader(Schema.BYTES);
    }

    @Override
    public <T> ReaderBuilder<T> newReader(Schema<T> schema) {
        return client.newReader(schema);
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

    @Override
    public <T> TableViewBuilder<T> newTableView(Schema<T> schema) {
        return client.newTableView(schema);
    }

    /**
     * Returns a builder of transactions that serve either classic or scalable topics, as the first use of each decides.
     * Using the other kind then fails. Where no {@link ClientApi} was chosen, each transaction is opened on both
     * coordinators, and has the id of the classic one.
     */
    @Override
    public TransactionBuilder newTransaction() {
        return client.newTransaction();
    }

    /**
     * Returns the coordinator of classic topics, which knows nothing of what a transaction did on scalable ones. With
     * {@link ClientApi#V5} it returns that of scalable topics, and the first call waits until that is reached.
     */
    @Override
    public TransactionCoordinatorClient getTransactionCoordinatorClient() {
        return client.coordinator();
    }

    @Override
    public void updateServiceUrl(String serviceUrl) throws PulsarClientException {
        client.updateServiceUrl(serviceUrl);
    }

    /** Answers for a scalable topic as for one without partitions. {@link #segments} lists its segments. */
    @Override
    public CompletableFuture<List<String>> getPartitionsForTopic(String topic, boolean metadataAutoCreationEnabled) {
        return client.partitions(topic, metadataAutoCreationEnabled);
    }

    /** Closes all producers, consumers and readers, which hands over their finished acks, and then both clients. */
    @Override
    public void close() throws PulsarClientException {
        PulsarExceptions.await(closeAsync());
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        return client.close();
    }

    /** Stops both clients at once. Finished acks may be lost, so their messages come again. */
    @Override
    public void shutdown() throws PulsarClientException {
        client.shutdown();
    }

    @Override
    public boolean isClosed() {
        return client.isClosed();
    }

    private record Listed(long id, String topic, List<Long> parents, boolean isSealed) implements Segment {}

    private record Counted(String subscription, long backlog, Map<String, String> properties) implements Cursor {}

    /** The options of an adapter. One thread at a time may call it. */
    public static final class Builder {
        private final @Nullable ClientBuilder pulsar;
        private final @Nullable PulsarClient existing;
        private final org.apache.pulsar.client.api.v5.@Nullable PulsarClient v5;
        private @Nullable String webServiceUrl;
        private @Nullable ClientApi api;
        private boolean subscriptionsMadeByAdmin;
        private boolean streamSubscriptions;

        private Builder(
                @Nullable ClientBuilder pulsar,
                @Nullable PulsarClient existing,
                org.apache.pulsar.client.api.v5.@Nullable PulsarClient v5) {
            ClassPathCheck.run(V5ClientAdapter.class.getClassLoader());
            this.pulsar = pulsar;
            this.existing = existing;
            this.v5 = v5;
        }

        /**
         * Sets the {@code http://} or {@code https://} URL of the admin API, where each durable subscription is
         * recorded so that the broker keeps its backlog. The requests use the client's authentication and TLS
         * settings, and need only the right to subscribe. If the client's service URL is such a URL, it is the default.
         */
        public Builder webServiceUrl(String url) {
            webServiceUrl = requireNonNull(url, "url");
            return this;
        }

        /**
         * States that an operator records every durable subscription, with the admin API's {@code
         * scalableTopics().createSubscription}. The client then records none, and needs no web service URL. <b>A
         * subscription that nobody has recorded loses its backlog at a split or merge.</b>
         */
        public Builder subscriptionsMadeByAdmin() {
            subscriptionsMadeByAdmin = true;
            return this;
        }

        /**
         * Makes Exclusive, Failover and Key_Shared consumers join as V5's stream consumers do, which may be among them.
         * The broker then assigns the segments, and scales the topic with the number of consumers. All of a
         * subscription's consumers share its keys: none is refused or stands by.
         */
        public Builder streamSubscriptions() {
            streamSubscriptions = true;
            return this;
        }

        /**
         * Serves every topic in one way. {@link ClientApi#V5} drives {@code persistent://} topics as scalable ones, and
         * follows them through a migration. {@link ClientApi#V4} refuses {@code topic://} topics. By default a topic's
         * domain decides, and a classic name is followed only if its topic has been migrated already.
         */
        public Builder clientApi(ClientApi api) {
            this.api = requireNonNull(api, "api");
            return this;
        }

        /**
         * Builds the adapter.
         *
         * @throws PulsarClientException if Pulsar's client cannot be built, or the web service URL is malformed
         */
        public V5ClientAdapter build() throws PulsarClientException {
            checkOptions();
            PulsarClient client =
                    pulsar != null ? pulsar.build() : v5 != null ? V5Clients.inside(v5) : requireNonNull(existing);
            try {
                if (!(client instanceof PulsarClientImpl v4)) {
                    throw new IllegalArgumentException(
                            "Cannot adapt a " + client.getClass().getName()
                                    + ": pass what PulsarClient.builder() returns, or the client that it builds.");
                }
                Warnings warnings = new Warnings();

                Engine engine = new Engine(v4, registry(v4, warnings), streamSubscriptions, warnings);
                ClientConfigurationData settings = pulsar instanceof ClientBuilderImpl own
                        ? own.getClientConfigurationData()
                        : v4.getConfiguration();
                return new V5ClientAdapter(new AdapterClient(engine, settings.clone(), v5, api, pulsar != null));
            } catch (PulsarClientException | RuntimeException e) {
                if (pulsar != null) {
                    client.shutdown();
                }
                throw e;
            }
        }

        /** This comes first, since a client that has been built takes two seconds to shut down. */
        private void checkOptions() throws PulsarClientException {
            if (subscriptionsMadeByAdmin && webServiceUrl != null) {
                throw new PulsarClientException.InvalidConfigurationException("Both webServiceUrl and"
                        + " subscriptionsMadeByAdmin are set: keep the first to let this client record its"
                        + " subscriptions, or the second to leave that to an operator.");
            }
            if (webServiceUrl != null) {
                AdminRegistry.checkUrl(webServiceUrl);
            }
        }

        private Registry registry(PulsarClientImpl client, Warnings warnings) throws PulsarClientException {
            if (subscriptionsMadeByAdmin) {
                return NoRegistry.madeByAdmin(warnings);
            }
            if (webServiceUrl != null) {
                return new AdminRegistry(client, webServiceUrl);
            }
            String serviceUrl = client.getConfiguration().getServiceUrl();
            if (serviceUrl.startsWith("http")) {
                return new AdminRegistry(client, serviceUrl);
            }
            return NoRegistry.refusing();
        }
    }
}
