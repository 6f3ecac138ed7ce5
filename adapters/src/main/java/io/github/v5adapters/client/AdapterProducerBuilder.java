package io.github.v5adapters.client;

import io.github.v5adapters.internal.Configurations;
import io.github.v5adapters.producer.V5ProducerAdapter;
import io.github.v5adapters.resolver.ClientApi;
import io.github.v5adapters.resolver.TopicDomain;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.HashingScheme;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.interceptor.ProducerInterceptor;
import org.apache.pulsar.client.impl.ProducerBuilderImpl;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import org.apache.pulsar.client.impl.conf.ProducerConfigurationData;

/** Pulsar's own builder, since frameworks cast to it, with a {@code create} that may go to V5. */
final class AdapterProducerBuilder<T> extends ProducerBuilderImpl<T> {
    private final ClientContext context;

    AdapterProducerBuilder(ClientContext context, Schema<T> schema) {
        super((PulsarClientImpl) context.v4, schema);
        this.context = context;
    }

    @Override
    public AdapterProducerBuilder<T> clone() {
        AdapterProducerBuilder<T> copy = new AdapterProducerBuilder<>(context, getSchema());
        Configurations.copy(Configurations.names(getConf()), getConf().clone(), copy.getConf());
        copy.intercept(interceptors().toArray(ProducerInterceptor[]::new));
        return copy;
    }

    @Override
    public ProducerBuilder<T> loadConf(Map<String, Object> config) {
        ProducerConfigurationData before = getConf();
        super.loadConf(config);
        Configurations.restoreAfterLoad(before, getConf(), config.keySet());
        return this;
    }

    @Override
    public CompletableFuture<Producer<T>> createAsync() {
        // The builder may change or be used again while the creation is under way.
        return context.create(clone()::route, Producer::closeAsync);
    }

    private CompletableFuture<? extends Producer<T>> route() throws PulsarClientException {
        ProducerConfigurationData conf = getConf();
        if (conf.getTopicName() == null) {
            return super.createAsync(); // fails as v4 does
        }
        String topic = conf.getTopicName().trim();
        if (context.router.resolve(List.of(topic)) == ClientApi.V4) {
            return context.router.requireNotMigrated(List.of(topic)).thenCompose(classic -> super.createAsync());
        }
        SettingFates.PRODUCER.check(conf, "'" + topic + "'", context.warnings);
        if (TopicDomain.of(topic) == TopicDomain.PERSISTENT
                && conf.getHashingScheme() != HashingScheme.Murmur3_32Hash) {
            context.warnings.once("V5 picks a key's partition by Murmur3_32Hash, not by the producer's hashingScheme."
                    + " On a partitioned topic, order holds against v4 producers only if they use Murmur3_32Hash too.");
        }
        CompletableFuture<Void> closed = new CompletableFuture<>();
        return V5ProducerAdapter.createAsync(
                        context.v5.get(),
                        getSchema(),
                        builder -> SettingFates.PRODUCER.carry(conf.clone(), builder.topic(topic)),
                        interceptors(),
                        () -> closed.complete(null))
                .thenApply(producer -> {
                    context.closeWithClient(producer::closeAsync, closed);
                    return producer;
                });
    }

    private List<ProducerInterceptor> interceptors() {
        return getInterceptorList() == null ? List.of() : getInterceptorList();
    }
}
