package io.github.v5adapters.internal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.v5adapters.internal.PulsarInternals.PrivateField;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionMode;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import org.apache.pulsar.client.impl.conf.ConsumerConfigurationData;
import org.apache.pulsar.common.naming.TopicName;
import org.jspecify.annotations.Nullable;

/** A topic's segments as V5 is told them. Pulsar's public way to learn them is the admin API, which a client lacks. */
public final class Layout {
    private static final String LAYOUT = "ClientSegmentLayout";
    private static final String SEGMENT = "SegmentRouter$ActiveSegment";
    private static final PrivateField<Long> EPOCH = PulsarInternals.v5Field(LAYOUT, "epoch", long.class);
    private static final PrivateField<List<Object>> ACTIVE =
            PulsarInternals.v5Field(LAYOUT, "activeSegments", List.class);
    private static final PrivateField<List<Object>> SEALED =
            PulsarInternals.v5Field(LAYOUT, "sealedSegments", List.class);
    private static final PrivateField<String> SEGMENT_TOPIC =
            PulsarInternals.v5Field(SEGMENT, "segmentTopicName", String.class);
    private static final PrivateField<String> LEGACY_TOPIC =
            PulsarInternals.v5Field(SEGMENT, "legacyTopicName", String.class);

    private final PulsarClientImpl client;
    private final Object layout;

    private Layout(PulsarClientImpl client, Object layout) {
        this.client = client;
        this.layout = layout;
    }

    /** Fails at set-up if this Pulsar version's layouts are built differently. */
    public static void requireSupport() {
        List.of(EPOCH, ACTIVE, SEALED, SEGMENT_TOPIC, LEGACY_TOPIC).forEach(PrivateField::require);
    }

    /** Asks the broker. As any V5 look-up does, this may create a missing scalable topic, but never a classic one. */
    public static CompletableFuture<Layout> of(PulsarClient v4, String topic) {
        PulsarClientImpl client = (PulsarClientImpl) v4;
        TopicName name = TopicName.get(TopicName.get(topic).getPartitionedTopicName());
        Object watch = V5Members.create("DagWatchClient", client, name);
        return ((CompletableFuture<?>) V5Members.call(watch, "start"))
                .orTimeout(2 * client.getConfiguration().getOperationTimeoutMs(), TimeUnit.MILLISECONDS)
                .whenComplete((layout, failure) -> V5Members.call(watch, "close"))
                .thenApply(layout -> new Layout(client, layout));
    }

    /** Returns false for a classic topic, which is shown as a layout of legacy segments alone. */
    public boolean isScalable() {
        return ACTIVE.get(layout).stream().anyMatch(segment -> legacyTopic(segment) == null);
    }

    /** Returns whether any segment came from a split, a merge or a migration. */
    public boolean hasChanged() {
        return EPOCH.get(layout) > 0 || !SEALED.get(layout).isEmpty();
    }

    /** Asks whether any segment has a durable subscription of this name, and creates none. */
    public CompletableFuture<Boolean> hasSubscription(String subscription) {
        CompletableFuture<Boolean> found = completedFuture(false);
        for (Object segment : Stream.concat(ACTIVE.get(layout).stream(), SEALED.get(layout).stream())
                .toList()) {
            found = found.thenCompose(already -> already ? completedFuture(true) : isOn(segment, subscription));
        }
        return found;
    }

    /** Returns whether a subscribe failed because of a durable and a non-durable subscription with one name. */
    public static boolean isNameClash(Throwable failure) {
        PulsarClientException cause = PulsarExceptions.toV4(failure);
        return cause instanceof PulsarClientException.NotAllowedException
                && String.valueOf(cause.getMessage()).contains("with the same name already exists");
    }

    /** The protocol has no such question, but a broker refuses a non-durable subscription with a durable one's name. */
    private CompletableFuture<Boolean> isOn(Object segment, String subscription) {
        String legacyTopic = legacyTopic(segment);
        ConsumerConfigurationData<byte[]> probe = new ConsumerConfigurationData<>();
        probe.getTopicNames().add(legacyTopic != null ? legacyTopic : SEGMENT_TOPIC.get(segment));
        probe.setSubscriptionName(subscription);
        probe.setSubscriptionMode(SubscriptionMode.NonDurable);
        probe.setSubscriptionType(SubscriptionType.Shared);
        probe.setStartPaused(true);
        return client.subscribeSegmentAsync(probe, Schema.BYTES)
                .thenCompose(Consumer::closeAsync)
                .thenApply(closed -> false)
                .exceptionallyCompose(failure -> {
                    PulsarClientException cause = PulsarExceptions.toV4(failure);
                    boolean deleted = cause instanceof PulsarClientException.TopicDoesNotExistException
                            || cause instanceof PulsarClientException.NotFoundException;
                    return isNameClash(cause) || deleted ? completedFuture(!deleted) : failedFuture(cause);
                });
    }

    private static @Nullable String legacyTopic(Object segment) {
        String topic = LEGACY_TOPIC.getNullable(segment);
        return topic == null || topic.isEmpty() ? null : topic;
    }
}
