package io.github.v5adapters.internal.client;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.v5adapters.internal.admin.Registry;
import io.github.v5adapters.internal.admin.SegmentStats;
import io.github.v5adapters.internal.classic.PulsarExceptions;
import io.github.v5adapters.internal.classic.TopicNames;
import io.github.v5adapters.internal.consume.NamespaceWatch;
import io.github.v5adapters.internal.engine.Engine;
import io.github.v5adapters.internal.layout.SegmentInfo;
import io.github.v5adapters.resolver.ClientApi;
import io.github.v5adapters.resolver.TopicDomain;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TableViewBuilder;
import org.apache.pulsar.client.api.transaction.TransactionBuilder;
import org.apache.pulsar.client.api.transaction.TransactionCoordinatorClient;
import org.apache.pulsar.client.impl.conf.ClientConfigurationData;
import org.jspecify.annotations.Nullable;

/** What stands behind the public client: it hands out the builders, and closes all. Any thread may call it. */
public final class AdapterClient {
    private final ClientContext context;
    private final org.apache.pulsar.client.api.v5.@Nullable PulsarClient lent;
    private final boolean ownsClient;
    private final AtomicBoolean closing = new AtomicBoolean();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    /**
     * Takes an engine over.
     *
     * @param settings a copy of the client's settings, for the V5 client
     * @param lent the V5 client that the engine runs on, if it does
     * @param ownsClient whether the engine's Pulsar client closes with this
     */
    public AdapterClient(
            Engine engine,
            ClientConfigurationData settings,
            org.apache.pulsar.client.api.v5.@Nullable PulsarClient lent,
            @Nullable ClientApi api,
            boolean ownsClient) {
        context = new ClientContext(
                engine, new LazyV5Client(settings, engine.warnings()), new Router(engine.scope(), api), ownsClient);
        this.lent = lent;
        this.ownsClient = ownsClient;
    }

    /** The view gets each segment with the name under which it is read alone. */
    public <S> CompletableFuture<List<S>> segments(String topic, BiFunction<SegmentInfo, String, S> view) {
        return ask(() -> context.router
                .layout(topic)
                .thenApply(layout -> layout.segments().stream()
                        .map(segment -> view.apply(
                                segment,
                                segment.isLegacy() && TopicNames.isPersistent(topic.trim())
                                        ? TopicNames.classic(topic.trim()) + "-partition-" + segment.id()
                                        : segment.name()))
                        .toList()));
    }

    public <C> CompletableFuture<Map<Long, List<C>>> cursors(
            String topic, BiFunction<String, SegmentStats.OfSubscription, C> view) {
        Function<SegmentStats, List<C>> all = stats -> stats.subscriptions.entrySet().stream()
                .map(cursor -> view.apply(cursor.getKey(), cursor.getValue()))
                .toList();
        return ask(() -> context.router
                .layout(topic)
                .thenCompose(layout -> context.engine
                        .registry()
                        .inquiries()
                        .segments(new Registry.Target(
                                context.engine.scope(), TopicNames.scalable(topic.trim()), layout, "")))
                .thenApply(segments -> segments.entrySet().stream()
                        .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, all.compose(Map.Entry::getValue)))));
    }

    public CompletableFuture<Set<String>> topics(Pattern pattern) {
        return ask(() -> {
            if (TopicDomain.of(pattern.pattern()) != TopicDomain.SCALABLE) {
                throw new PulsarClientException.InvalidTopicNameException("The pattern '" + pattern
                        + "' finds no scalable topics: begin it with topic://tenant/namespace/.");
            }
            return NamespaceWatch.fetch(context.engine.scope(), pattern);
        });
    }

    private <R> CompletableFuture<R> ask(ClientContext.Creation<R> question) {
        return context.create(question, answer -> completedFuture(null));
    }

    public org.apache.pulsar.client.api.v5.PulsarClient v5() throws PulsarClientException {
        return lent != null && !closing.get() ? lent : context.v5.get();
    }

    public <T> ProducerBuilder<T> newProducer(Schema<T> schema) {
        return new AdapterProducerBuilder<>(context, schema);
    }

    public <T> ConsumerBuilder<T> newConsumer(Schema<T> schema) {
        return new AdapterConsumerBuilder<>(context, schema);
    }

    public <T> ReaderBuilder<T> newReader(Schema<T> schema) {
        return new AdapterReaderBuilder<>(context, schema);
    }

    public <T> TableViewBuilder<T> newTableView(Schema<T> schema) {
        return new AdapterTableViewBuilder<>(context, schema);
    }

    public TransactionBuilder newTransaction() {
        return new AdapterTransactionBuilder(context);
    }

    public TransactionCoordinatorClient coordinator() {
        return context.coordinators.await(context.router.chosen() == ClientApi.V5);
    }

    public void updateServiceUrl(String serviceUrl) throws PulsarClientException {
        context.v5.updateServiceUrl(serviceUrl);
        context.v4.updateServiceUrl(serviceUrl);
    }

    public CompletableFuture<List<String>> partitions(String topic, boolean metadataAutoCreationEnabled) {
        return TopicDomain.of(topic) == TopicDomain.SCALABLE
                ? completedFuture(List.of(topic))
                : context.v4.getPartitionsForTopic(topic, metadataAutoCreationEnabled);
    }

    public CompletableFuture<Void> close() {
        if (!closing.getAndSet(true)) {
            var v5 = context.v5.retire();
            CompletableFuture<Void> both = context.closeAll()
                    .thenRun(context.engine.scope()::close)
                    .thenCompose(parts -> CompletableFuture.allOf(
                            ownsClient ? context.v4.closeAsync() : completedFuture(null),
                            v5.map(client -> client.closeAsync()).orElse(completedFuture(null))));
            PulsarExceptions.relay(both, closed);
        }
        return PulsarExceptions.mapped(closed);
    }

    public void shutdown() throws PulsarClientException {
        var v5 = context.v5.retire();
        var unused = context.closeAll();
        context.engine.scope().close();
        try {
            v5.ifPresent(client -> client.shutdown());
        } finally {
            if (ownsClient) {
                context.v4.shutdown();
            }
            closing.set(true);
            closed.complete(null);
        }
    }

    public List<String> problems() {
        return context.engine.health().problems();
    }

    public boolean isClosed() {
        return closing.get() || context.v4.isClosed();
    }
}
