package io.github.v5adapters.flink.source;

import io.github.v5adapters.client.Cursor;
import io.github.v5adapters.flink.internal.Cluster;
import io.github.v5adapters.flink.internal.Connection;
import io.github.v5adapters.flink.internal.Futures;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.SubscriptionType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers which ledger each segment began with, so that an older savepoint can tell whether that is still there. Any thread
 * may call it.
 *
 * <p>A note is a subscription on an empty classic topic beside the source's, since that takes only the right to consume.
 * Where there is none, such a restore fails.
 */
final class FirstLedgers {
    private static final Logger LOG = LoggerFactory.getLogger(FirstLedgers.class);
    private static final String LEDGER = "first-ledger";

    private final Connection connection;
    private final String subscription;
    private final AtomicBoolean hasWarned = new AtomicBoolean();

    FirstLedgers(Connection connection, String subscription) {
        this.connection = connection;
        this.subscription = subscription;
    }

    /** The broker keeps the properties that a subscription was made with. The future never fails. */
    CompletableFuture<?> note(SegmentSplit split, long ledger) {
        return subscriber(split)
                .subscriptionProperties(Map.of(LEDGER, Long.toString(ledger)))
                .subscribeAsync()
                .thenCompose(Consumer::closeAsync)
                .handle((done, failure) -> {
                    if (failure != null && !connection.adapter().isClosed() && !hasWarned.getAndSet(true)) {
                        LOG.warn(
                                "Cannot subscribe to '{}', so a savepoint from before a segment's first message restores only"
                                        + " until the job has acknowledged that: {}",
                                topicOf(split.topic()),
                                failure.toString());
                    }
                    return true;
                });
    }

    /** Takes a segment that the broker has deleted. */
    void forget(SegmentSplit split) {
        var unused = subscriber(split).subscribeAsync().thenCompose(consumer -> consumer.unsubscribeAsync(true));
    }

    /** It blocks, and needs the admin API. */
    Optional<Long> of(String topic, long segment) throws IOException {
        CompletableFuture<Map<Long, List<Cursor>>> notes = connection.adapter().cursors(topicOf(topic));
        return Futures.get(notes.exceptionally(failure -> Map.of())).values().stream()
                .flatMap(List::stream)
                .filter(cursor -> cursor.subscription().equals(nameOf(segment)))
                .flatMap(cursor -> Stream.ofNullable(cursor.properties().get(LEDGER)))
                .map(Long::valueOf)
                .findFirst();
    }

    private ConsumerBuilder<byte[]> subscriber(SegmentSplit split) {
        return connection
                .classic()
                .newConsumer()
                .topic(topicOf(split.topic()))
                .subscriptionName(nameOf(split.segment()))
                .subscriptionType(SubscriptionType.Failover);
    }

    private String nameOf(long segment) {
        return subscription + "-" + segment;
    }

    private static String topicOf(String topic) {
        return Cluster.beside(topic, "-flink-segments");
    }
}
