package io.github.v5adapters.flink.source;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.client.SegmentPositions;
import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.internal.Connection;
import io.github.v5adapters.flink.internal.Futures;
import io.github.v5adapters.flink.internal.Position;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves the job's two recorded subscriptions along behind the checkpoints. The source never reads from them, so an ack that
 * fails loses nothing, and the next checkpoint repeats it. Any thread may call it, and its consumers close with the client.
 *
 * <p>The one that the user named stands at the checkpoint. But the broker keeps no trace of what it deletes, and a restore
 * must know that nothing unread is gone. So the second, the <em>anchor</em>, keeps the last entries that were read from each
 * segment, and from a finished one until a descendant has some. A segment that nothing was read from has no such
 * proof. For that there are the {@link FirstLedgers}. A bounded source has neither, since it would leave them behind.
 */
final class Subscription {
    private static final Logger LOG = LoggerFactory.getLogger(Subscription.class);
    private static final int FLUSH_SECONDS = 5;

    private record Cursors(Consumer<byte[]> own, @Nullable Consumer<byte[]> anchor) {}

    /** The first ledger that a segment has now, and whether the subscription has acknowledged any of it. */
    record Head(long ledger, boolean isAcknowledged) {}

    final String anchor;
    final FirstLedgers firstLedgers;

    private final V5ClientAdapter client;
    private final String name;
    private final boolean hasAnchor;
    private final boolean takesNotes;
    private final Map<String, Cursors> topics = new ConcurrentHashMap<>();

    /** The steps that are taken once for a split, by its id, unless they have failed. */
    private final Map<String, CompletableFuture<?>> noted = new ConcurrentHashMap<>();

    private final Map<String, CompletableFuture<?>> drained = new ConcurrentHashMap<>();
    private final Map<String, CompletableFuture<?>> released = new ConcurrentHashMap<>();
    private final Map<String, SegmentSplit> withNotes = new ConcurrentHashMap<>();
    private final Set<CompletableFuture<?>> pending = ConcurrentHashMap.newKeySet();
    private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();

    Subscription(Connection connection, SourceSettings settings) {
        client = connection.adapter();
        name = requireNonNull(settings.subscription());
        hasAnchor = !settings.isBounded();
        takesNotes = hasAnchor && settings.recordsSubscription(); // only the admin API can read them
        anchor = name + "-restore";
        firstLedgers = new FirstLedgers(connection, name);
    }

    /** Returns nothing for a segment that has no message. */
    CompletableFuture<Optional<Head>> headOf(String segment) {
        return new Positions(client)
                .first(segment)
                .thenCompose(first -> first.isEmpty()
                        ? completedFuture(Optional.empty())
                        : briefly(segment, name, SegmentPositions::acknowledged)
                                .thenApply(cursors -> Optional.of(new Head(
                                        first.get().ledger(),
                                        cursors.stream().map(Position::at).anyMatch(first.get()::isBefore)))));
    }

    /** From now on the broker keeps what is not acknowledged. It blocks. */
    void open(String topic, String givenName) throws PulsarClientException {
        if (!topics.containsKey(topic)) {
            topics.put(
                    topic,
                    new Cursors(
                            consumer(givenName, name).subscribe(),
                            hasAnchor ? consumer(givenName, anchor).subscribe() : null));
        }
    }

    void close(String topic) {
        Cursors cursors = topics.remove(topic);
        if (cursors != null) {
            var unused = Futures.each(
                    Stream.of(cursors.own, cursors.anchor)
                            .filter(Objects::nonNull)
                            .toList(),
                    Consumer::closeAsync);
        }
    }

    /** Keeps what an older state needs, and the subscription has acknowledged since. */
    void holdFrom(SegmentSplit split) {
        MessageId from = split.oldestNeeded().toEntryId(split.segment());
        watch(split, seek(split, anchor, from));
    }

    boolean hasAcknowledged(Node node) {
        return acknowledged.contains(node.id());
    }

    void acknowledge(SegmentSplit split) {
        Cursors cursors = topics.get(split.topic());
        if (split.isAtStart() || cursors == null || released.containsKey(split.splitId())) {
            return;
        }
        // The anchor keeps one entry more, so that it has an acknowledged one also when the position is inside a batch.
        Position needed = split.oldestNeeded();
        MessageId passed =
                Position.afterEntry(needed.ledger(), needed.entry() - 2).toMessageId(split.segment());
        watch(
                split,
                once(noted, split, () -> noteFirstLedger(split))
                        .thenCompose(done -> cursors.own.acknowledgeCumulativeAsync(
                                split.position().toMessageId(split.segment())))
                        .thenRun(() -> acknowledged.add(split.splitId()))
                        .thenCompose(done -> cursors.anchor == null || needed.entry() < 1
                                ? completedFuture(null)
                                : cursors.anchor.acknowledgeCumulativeAsync(passed)));
    }

    /** Aborted messages can follow a segment's last. No ack covers them, and they would keep it from being deleted. */
    void drain(SegmentSplit finished, boolean releasesAnchor) {
        CompletableFuture<?> done = once(noted, finished, () -> noteFirstLedger(finished))
                .thenCompose(ready -> once(drained, finished, () -> seek(finished, name, MessageId.latest)));
        if (releasesAnchor) {
            done = done.thenCompose(ready -> once(released, finished, () -> seek(finished, anchor, MessageId.latest)));
        }
        watch(finished, done);
    }

    /** Waits a moment for what is on its way, such as the acks of a job's last checkpoint. */
    void flush() throws IOException {
        Futures.get(Futures.each(pending, step -> step).completeOnTimeout(null, FLUSH_SECONDS, SECONDS));
    }

    /** Forgets all other splits. */
    void retain(Set<String> splits) {
        withNotes.values().stream()
                .filter(split -> !splits.contains(split.splitId()))
                .forEach(firstLedgers::forget);
        Stream.of(withNotes.keySet(), noted.keySet(), drained.keySet(), released.keySet(), acknowledged)
                .forEach(ids -> ids.retainAll(splits));
    }

    private static CompletableFuture<?> once(
            Map<String, CompletableFuture<?>> steps, SegmentSplit split, Supplier<CompletableFuture<?>> step) {
        return steps.compute(
                split.splitId(),
                (id, before) -> before == null || before.isCompletedExceptionally() ? step.get() : before);
    }

    /** Once the subscription has acknowledged a segment's first message, that may not be the first any more. */
    private CompletableFuture<?> noteFirstLedger(SegmentSplit split) {
        if (!takesNotes || split.isAtStart()) {
            return completedFuture(true);
        }
        withNotes.put(split.splitId(), split);
        return unlessDeleted(headOf(split.name())
                .thenCompose(head -> Futures.each(
                        head.filter(stored -> !stored.isAcknowledged).stream().toList(),
                        stored -> firstLedgers.note(split, stored.ledger))));
    }

    private CompletableFuture<?> seek(SegmentSplit split, String subscription, MessageId target) {
        return unlessDeleted(briefly(split.name(), subscription, consumer -> consumer.seekAsync(target)));
    }

    private <R> CompletableFuture<R> briefly(
            String segment, String subscription, Function<Consumer<byte[]>, CompletableFuture<R>> use) {
        return consumer(segment, subscription)
                .startMessageIdInclusive()
                .subscribeAsync()
                .thenCompose(consumer -> use.apply(consumer).whenComplete((result, failure) -> {
                    var unused = consumer.closeAsync();
                }));
    }

    private static CompletableFuture<?> unlessDeleted(CompletableFuture<Void> step) {
        return step.exceptionallyCompose(failure ->
                Futures.isMissing(failure) ? completedFuture(null) : CompletableFuture.failedFuture(failure));
    }

    /** It fetches nothing. Failover lets several jobs, or two scans of one table, be connected at once. */
    private ConsumerBuilder<byte[]> consumer(String topic, String subscription) {
        return client.newConsumer()
                .topic(topic)
                .subscriptionName(subscription)
                .subscriptionType(SubscriptionType.Failover)
                .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
                .acknowledgmentGroupTime(0, MILLISECONDS)
                .startPaused(true);
    }

    @SuppressWarnings("UndefinedEquals") // a future equals itself alone
    private void watch(SegmentSplit split, CompletableFuture<?> step) {
        CompletableFuture<?> ended = step.handle((done, failure) -> {
            warn(split, failure);
            return true;
        });
        pending.add(ended);
        var unused = ended.thenRun(() -> pending.remove(ended));
    }

    private void warn(SegmentSplit split, @Nullable Throwable failure) {
        if (failure != null && !client.isClosed()) {
            LOG.warn(
                    "Cannot move '{}' on segment {} of '{}' until the next checkpoint: {}",
                    name,
                    split.segment(),
                    split.topic(),
                    failure.toString());
        }
    }
}
