package io.github.v5adapters.internal.consume;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.v5adapters.internal.classic.PulsarExceptions;
import io.github.v5adapters.internal.consume.input.MessageAddress;
import io.github.v5adapters.internal.consume.segment.SegmentConsumer;
import io.github.v5adapters.internal.id.ReaderPosition;
import io.github.v5adapters.internal.plumbing.Futures;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.PulsarClientException.NotSupportedException;
import org.apache.pulsar.client.api.TopicMessageId;
import org.apache.pulsar.common.util.FutureUtil;
import org.jspecify.annotations.Nullable;

/** Moves a consumer's subscription, and finds the ends of its topics. Any thread may call it. */
public final class Positioning<T> {
    private final ConsumerCore<T> core;
    private final SerialExecutor serial;
    private final AtomicBoolean seeking = new AtomicBoolean();

    Positioning(ConsumerCore<T> core) {
        this.core = core;
        serial = core.serial;
    }

    public CompletableFuture<Void> seek(MessageId id) {
        if (MessageAddress.isEnd(id)) {
            return seek(topic -> id);
        }
        if (id instanceof ReaderPosition position) {
            return core.inputs.all().stream().anyMatch(topic -> position.on(topic.input.name()) != null)
                    ? seek(topic -> position.on(topic) != null ? id : null)
                    : failedFuture(new PulsarClientException.NotAllowedException(
                            "The " + position + " names no topic that this consumer reads."));
        }
        return FutureUtil.supplySafely(() -> {
            String own = core.inputs.of(MessageAddress.of(id)).input.name();
            return seek(topic -> topic.equals(own) ? id : null);
        });
    }

    /** The function gives each topic an id, a time, or null to leave it where it is. */
    public CompletableFuture<Void> seek(Function<String, ? extends @Nullable Object> targets) {
        Map<TopicDriver<T>, Object> moves = new HashMap<>();
        for (TopicDriver<T> topic : core.inputs.all()) {
            Object target = targets.apply(topic.input.name());
            if (target != null && !(target instanceof MessageId || target instanceof Long)) {
                return failedFuture(new PulsarClientException("A seek takes a MessageId or a Long, not " + target));
            } else if (target != null && core.settings.isStream(topic.input)) {
                return failedFuture(new NotSupportedException("A stream consumer of '" + topic.input.name()
                        + "' cannot seek, because the controller would not order the segments again: call"
                        + " scalableTopics().seekSubscription, or build the client without stream subscriptions."));
            } else if (target != null) {
                moves.put(topic, target);
            }
        }
        if (seeking.getAndSet(true)) {
            return failedFuture(new IllegalStateException("A seek of "
                    + core.inputs.all().stream()
                            .map(topic -> topic.input.name())
                            .toList() + " is under way."));
        }
        return serial.call(() -> Futures.each(
                        moves.entrySet(),
                        move -> move.getKey().whenAttached(() -> move.getKey().seek(move.getValue())))
                .whenComplete((done, failure) -> seeking.set(false))
                .thenAccept(done -> {}));
    }

    /** Returns where a consumer without durable cursors stands. */
    public ReaderPosition position() {
        if (core.settings.isDurable()) {
            throw new IllegalArgumentException("The subscription '" + core.settings.subscription()
                    + "' is durable, so the broker keeps its position.");
        }
        return serial.get(() -> new ReaderPosition(core.inputs.all().stream()
                .collect(Collectors.toMap(topic -> topic.input.name(), TopicDriver::standing))));
    }

    /** Returns the last id of each segment that this consumer reads. */
    public CompletableFuture<List<TopicMessageId>> lastIds() {
        return serial.call(() -> eachSegment(segment -> segment.findEnd().thenApply(last -> {
            MessageId id = segment.show(last.message());
            return TopicMessageId.create(segment.topicName(), id);
        })));
    }

    public CompletableFuture<Boolean> hasUnread() {
        if (core.receives.hasFetched()) {
            return completedFuture(true);
        }
        for (TopicDriver<T> topic : core.inputs.all()) {
            if (topic.segments.all().stream().anyMatch(SegmentConsumer::isKnownToHaveUnread)) {
                return completedFuture(true);
            }
        }
        return serial.call(() -> eachSegment(SegmentConsumer::hasUnread).thenApply(answers -> answers.contains(true)));
    }

    /** Returns how far the subscription has acknowledged each segment. */
    public CompletableFuture<List<MessageId>> cursors() {
        return serial.call(() -> eachSegment(segment -> segment.cursor().<MessageId>thenApply(segment::show)));
    }

    /** Tells whether nothing is unread, not even behind an open transaction. */
    public CompletableFuture<Boolean> isCaughtUp() {
        return serial.call(() -> eachSegment(SegmentConsumer::isCaughtUp)
                .thenApply(answers -> !answers.contains(false) && !core.receives.hasFetched()));
    }

    /** Leaves out a sealed segment that is deleted meanwhile. */
    private <R> CompletableFuture<List<R>> eachSegment(Function<SegmentConsumer<T>, CompletableFuture<R>> step) {
        Function<SegmentConsumer<T>, CompletableFuture<List<R>>> unlessDeleted = segment -> step.apply(segment)
                .thenApply(List::of)
                .exceptionallyCompose(failure -> segment.isSealed() && PulsarExceptions.isNotFound(failure)
                        ? completedFuture(List.of())
                        : failedFuture(segment.spec.named(failure)));
        return Futures.each(
                        core.inputs.all(),
                        topic -> topic.whenAttached(() -> completedFuture(List.copyOf(topic.segments.all()))))
                .thenCompose(topics ->
                        Futures.each(topics.stream().flatMap(List::stream).toList(), unlessDeleted))
                .thenApply(results -> results.stream().flatMap(List::stream).toList());
    }
}
