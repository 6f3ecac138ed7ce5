package io.github.v5adapters.internal;

import io.github.v5adapters.internal.PulsarInternals.PrivateField;
import org.apache.pulsar.client.api.ProducerAccessMode;
import org.apache.pulsar.client.api.v5.ProducerBuilder;
import org.apache.pulsar.client.impl.conf.ProducerConfigurationData;
import org.jspecify.annotations.Nullable;

/**
 * What a V5 producer builder was told. The builder has no getters.
 *
 * @param sendTimeoutMillis 0 for none
 * @param maxPendingMessages 0 for no limit
 */
public record ProducerSettings(
        @Nullable String topic,
        @Nullable String producerName,
        long sendTimeoutMillis,
        long batchDelayMicros,
        int maxPendingMessages,
        boolean blockIfQueueFull,
        boolean batching,
        boolean chunking,
        boolean exclusive,
        boolean multiSchema,
        boolean lazyStart) {
    private static final PrivateField<ProducerConfigurationData> CONF =
            PulsarInternals.v5Field("ProducerBuilderV5", "conf", ProducerConfigurationData.class);

    private static ProducerConfigurationData conf(ProducerBuilder<?> builder) {
        return CONF.get(builder);
    }

    /** Reads a builder, and takes {@code maxPendingMessages} off it: V5 fails on that, so the caller must keep it. */
    public static ProducerSettings takeFrom(ProducerBuilder<?> builder) {
        ProducerConfigurationData conf = conf(builder);
        int maxPendingMessages = conf.getMaxPendingMessages();
        conf.setMaxPendingMessages(0);
        return new ProducerSettings(
                conf.getTopicName(),
                conf.getProducerName(),
                conf.getSendTimeoutMs(),
                conf.getBatchingMaxPublishDelayMicros(),
                maxPendingMessages,
                conf.isBlockIfQueueFull(),
                conf.isBatchingEnabled(),
                conf.isChunkingEnabled(),
                conf.getAccessMode() != ProducerAccessMode.Shared,
                conf.isMultiSchema(),
                conf.isLazyStartPartitionedProducers());
    }

    /** Makes the producer go on from the last sequence id that the broker has for its name. */
    public static void clearInitialSequenceId(ProducerBuilder<?> builder) {
        conf(builder).setInitialSequenceId(null);
    }
}
