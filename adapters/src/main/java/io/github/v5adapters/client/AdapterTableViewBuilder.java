package io.github.v5adapters.client;

import io.github.v5adapters.resolver.ClientApi;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.ConsumerCryptoFailureAction;
import org.apache.pulsar.client.api.CryptoKeyReader;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.TableView;
import org.apache.pulsar.client.api.TableViewBuilder;
import org.apache.pulsar.client.api.TableViewMessageMapper;
import org.jspecify.annotations.Nullable;

/** Pulsar's table views for the topics that v4 serves, and a refusal for the others. */
final class AdapterTableViewBuilder<T> implements TableViewBuilder<T> {
    private final ClientContext context;
    private final TableViewBuilder<T> v4;
    private @Nullable String topic;

    AdapterTableViewBuilder(ClientContext context, TableViewBuilder<T> v4) {
        this.context = context;
        this.v4 = v4;
    }

    @Override
    public TableView<T> create() throws PulsarClientException {
        return ClientContext.await(createAsync());
    }

    @Override
    public CompletableFuture<TableView<T>> createAsync() {
        return route(v4::createAsync);
    }

    @Override
    public <V> TableView<V> createMapped(TableViewMessageMapper<T, V> mapper) throws PulsarClientException {
        return ClientContext.await(createMappedAsync(mapper));
    }

    @Override
    public <V> CompletableFuture<TableView<V>> createMappedAsync(TableViewMessageMapper<T, V> mapper) {
        return route(() -> v4.createMappedAsync(mapper));
    }

    @Override
    public TableViewBuilder<T> topic(String topic) {
        v4.topic(topic);
        this.topic = topic;
        return this;
    }

    @Override
    public TableViewBuilder<T> loadConf(Map<String, Object> config) {
        v4.loadConf(config);
        if (config.get("topicName") instanceof String name) {
            topic = name;
        }
        return this;
    }

    @Override
    public TableViewBuilder<T> autoUpdatePartitionsInterval(int interval, TimeUnit unit) {
        v4.autoUpdatePartitionsInterval(interval, unit);
        return this;
    }

    @Override
    public TableViewBuilder<T> subscriptionName(String name) {
        v4.subscriptionName(name);
        return this;
    }

    @Override
    public TableViewBuilder<T> cryptoKeyReader(CryptoKeyReader reader) {
        v4.cryptoKeyReader(reader);
        return this;
    }

    @Override
    public TableViewBuilder<T> defaultCryptoKeyReader(String privateKey) {
        v4.defaultCryptoKeyReader(privateKey);
        return this;
    }

    @Override
    public TableViewBuilder<T> defaultCryptoKeyReader(Map<String, String> privateKeys) {
        v4.defaultCryptoKeyReader(privateKeys);
        return this;
    }

    @Override
    public TableViewBuilder<T> cryptoFailureAction(ConsumerCryptoFailureAction action) {
        v4.cryptoFailureAction(action);
        return this;
    }

    private <V> CompletableFuture<TableView<V>> route(Supplier<CompletableFuture<TableView<V>>> create) {
        List<String> topics = topic == null ? List.of() : List.of(topic);
        return context.create(
                () -> {
                    if (!topics.isEmpty() && context.router.resolve(topics) == ClientApi.V5) {
                        throw new PulsarClientException.NotSupportedException(
                                "A table view is not supported on '" + topics.get(0)
                                        + "', because V5 has none: fill a map from a reader, or keep the table on a persistent://"
                                        + " topic that v4 serves.");
                    }
                    return context.router.requireNotMigrated(topics).thenCompose(classic -> create.get());
                },
                TableView::closeAsync);
    }
}
