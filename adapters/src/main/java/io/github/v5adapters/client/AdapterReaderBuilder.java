package io.github.v5adapters.client;

import io.github.v5adapters.consumer.V5ReaderAdapter;
import io.github.v5adapters.internal.Configurations;
import io.github.v5adapters.internal.Retries;
import io.github.v5adapters.internal.Schemas;
import io.github.v5adapters.resolver.ClientApi;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.v5.Checkpoint;
import org.apache.pulsar.client.api.v5.PulsarClient;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import org.apache.pulsar.client.impl.ReaderBuilderImpl;
import org.apache.pulsar.client.impl.conf.ReaderConfigurationData;

/** Pulsar's own builder, since frameworks cast to it, with a {@code create} that may go to V5. */
final class AdapterReaderBuilder<T> extends ReaderBuilderImpl<T> {
    private final ClientContext context;

    AdapterReaderBuilder(ClientContext context, Schema<T> schema) {
        super((PulsarClientImpl) context.v4, schema);
        this.context = context;
    }

    @Override
    public AdapterReaderBuilder<T> clone() {
        AdapterReaderBuilder<T> copy = new AdapterReaderBuilder<>(context, getSchema());
        Configurations.copy(Configurations.names(getConf()), getConf().clone(), copy.getConf());
        return copy;
    }

    @Override
    public ReaderBuilder<T> loadConf(Map<String, Object> config) {
        ReaderConfigurationData<T> before = getConf();
        super.loadConf(config);
        // "topicName" is another key for the same setting.
        var loaded = new HashSet<>(config.keySet());
        if (loaded.contains("topicName")) {
            loaded.add("topicNames");
        }
        Configurations.restoreAfterLoad(before, getConf(), loaded);
        return this;
    }

    @Override
    public CompletableFuture<Reader<T>> createAsync() {
        // The builder may change or be used again while the creation is under way.
        return context.create(clone()::route, Reader::closeAsync);
    }

    private CompletableFuture<? extends Reader<T>> route() throws PulsarClientException {
        ReaderConfigurationData<T> conf = getConf();
        List<String> topics =
                conf.getTopicNames().stream().map(String::trim).sorted().toList();
        if (topics.isEmpty()
                || (conf.getStartMessageId() == null && conf.getStartMessageFromRollbackDurationInSec() <= 0)) {
            return super.createAsync(); // fails as v4 does
        }
        if (context.router.resolve(topics) == ClientApi.V4) {
            return context.router.requireNotMigrated(topics).thenCompose(classic -> super.createAsync());
        }
        String subject = "'" + String.join("', '", topics) + "'";
        SettingFates.READER.check(conf, subject, context.warnings);
        boolean earliest = MessageId.earliest.equals(conf.getStartMessageId());
        if (!earliest && (!MessageId.latest.equals(conf.getStartMessageId()) || conf.isResetIncludeHead())) {
            throw new PulsarClientException.InvalidConfigurationException("V5 cannot serve the reader of " + subject
                    + ". Its startMessageId is refused, because one message is no position in a topic of several"
                    + " segments: start at MessageId.earliest, or at latest without startMessageIdInclusive, or resume"
                    + " V5's CheckpointConsumer from a Checkpoint.");
        }
        PulsarClient client = context.v5.get();
        ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
        return PerTopic.open(
                        topics,
                        topic -> Retries.creating(
                                client.newCheckpointConsumer(Schemas.toV5(getSchema()))
                                                .topic(topic)
                                                .consumerName(conf.getReaderName())
                                                .startPosition(earliest ? Checkpoint.earliest() : Checkpoint.latest())
                                        ::createAsync,
                                context::isClosing),
                        consumer -> consumer.async().close())
                .thenApply(consumers -> {
                    V5ReaderAdapter<T> reader = new V5ReaderAdapter<>(
                            consumers,
                            Objects.requireNonNullElse(conf.getReaderInterceptorList(), List.of()),
                            conf.getReaderListener(),
                            contextLoader);
                    context.closeWithClient(reader::closeAsync, reader.whenClosed());
                    return reader;
                });
    }
}
