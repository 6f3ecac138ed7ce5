package io.github.v5adapters.internal.consume.api;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.v5adapters.internal.classic.PulsarExceptions;
import io.github.v5adapters.internal.consume.Acks;
import io.github.v5adapters.internal.consume.Application;
import io.github.v5adapters.internal.consume.ConsumerCore;
import io.github.v5adapters.internal.consume.NamespaceWatch;
import io.github.v5adapters.internal.consume.Positioning;
import io.github.v5adapters.internal.consume.Receives;
import io.github.v5adapters.internal.consume.input.Input;
import io.github.v5adapters.internal.consume.input.Settings;
import io.github.v5adapters.internal.consume.segment.SegmentConsumer;
import io.github.v5adapters.internal.consume.segment.SegmentMessage;
import io.github.v5adapters.internal.engine.Lineage;
import io.github.v5adapters.internal.id.Positions;
import io.github.v5adapters.internal.id.ReaderPosition;
import io.github.v5adapters.internal.plumbing.Futures;
import io.github.v5adapters.internal.plumbing.Threads;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.MessageListenerExecutor;
import org.apache.pulsar.client.api.Messages;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.TopicMessageId;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.client.impl.ClientCnx;
import org.apache.pulsar.client.impl.ConsumerImpl;
import org.apache.pulsar.client.impl.ConsumerInterceptors;
import org.apache.pulsar.client.impl.ConsumerStatsRecorder;
import org.apache.pulsar.common.api.proto.CommandAck;
import org.apache.pulsar.common.util.FutureUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A v4 consumer whose topics are read segment by segment. Any thread may call it.
 *
 * <p>It extends Pulsar's consumer, which never subscribes here, for two reasons. The base class has v4's checks, its
 * overloads and its listener threads. And frameworks read its fields: Spring learns the subscription type that way.
 */
public final class ScalableConsumer<T> extends ConsumerImpl<T> implements Lineage {
    private static final Logger LOG = LoggerFactory.getLogger(ScalableConsumer.class);

    private final Settings<T> settings;
    private final Calls calls = new Calls();
    private final ConsumerCore<T> core;
    private final DeadLetters<T> deadLetters;

    private final String topics;
    private final @Nullable ClassLoader subscribersLoader;
    private final Acks<T> acks;
    private final Receives<T> receives;
    private final Positioning<T> positioning;
    private final Statistics statistics;
    private final CompletableFuture<Void> closed = new CompletableFuture<>();

    private final AtomicBoolean closing = new AtomicBoolean();

    ScalableConsumer(
            Settings<T> settings,
            List<Input> named,
            @Nullable ConsumerInterceptors<T> interceptors,
            @Nullable ClassLoader subscribersLoader) {
        super(
                settings.client(),
                named.isEmpty()
                        ? NamespaceWatch.anyTopicOf(settings.conf().getTopicsPattern())
                        : named.get(0).name(),
                settings.conf().clone(),
                settings.client().externalExecutorProvider(),
                /* partitionIndex= */ -1,
                /* hasParentConsumer= */ false,
                /* parentConsumerHasListener= */ false,
                new CompletableFuture<>(),
                null,
                0,
                settings.schema(),
                interceptors,
                /* createTopicIfDoesNotExist= */ false);
        this.settings = settings;
        this.subscribersLoader = subscribersLoader;
        topics = named.isEmpty()
                ? settings.conf().getTopicsPattern().pattern()
                : named.stream()
                        .filter(input -> !input.isRetry())
                        .map(Input::name)
                        .collect(Collectors.joining(","));
        core = new ConsumerCore<>(settings, batchReceivePolicy, calls);
        receives = core.receives;
        acks = core.acks;
        positioning = core.positioning;
        deadLetters = new DeadLetters<>(this, settings);
        statistics = new Statistics(core, deadLetters, stats);
        changeToReadyState();
    }

    /** Subscribes. If that fails, the consumer is closed. */
    CompletableFuture<ScalableConsumer<T>> start(List<Input> named) {
        settings.scope().onClose(() -> {
            var unusedClose = closeAsync();
        });
        return core.start(named)
                .thenApply(started -> this)
                .exceptionallyCompose(failure ->
                        closeAsync().handle((done, other) -> true).thenCompose(done -> failedFuture(failure)));
    }

    /** Completes when the consumer has closed. */
    public CompletableFuture<?> whenClosed() {
        return closed;
    }

    ReaderPosition position() {
        return positioning.position();
    }

    public CompletableFuture<List<MessageId>> acknowledged() {
        return positioning.cursors();
    }

    CompletableFuture<Boolean> isCaughtUp() {
        return positioning.isCaughtUp();
    }

    @Override
    public Set<Long> ancestors(String topic, long segment) {
        return core.ancestors(topic, segment);
    }

    /** Pulsar's constructor asks for a connection, and only the segments' consumers use one. */
    @Override
    public CompletableFuture<Void> connectionOpened(ClientCnx cnx) {
        return completedFuture(null);
    }

    @Override
    public boolean connectionFailed(PulsarClientException failure) {
        return false;
    }

    @Override
    protected Message<T> internalReceive() throws PulsarClientException {
        return requireNonNull(receives.receive(Long.MAX_VALUE));
    }

    @Override
    protected @Nullable Message<T> internalReceive(long timeout, TimeUnit unit) throws PulsarClientException {
        return receives.receive(unit.toNanos(timeout));
    }

    @Override
    protected CompletableFuture<Message<T>> internalReceiveAsync() {
        return receives.receiveAsync();
    }

    /** An interrupt gives the batch up, unless it is on its way. */
    @Override
    protected Messages<T> internalBatchReceive() throws PulsarClientException {
        CompletableFuture<Messages<T>> batch = receives.batchReceiveAsync();
        try {
            return PulsarExceptions.await(batch);
        } catch (PulsarClientException e) {
            if (batch.cancel(false) || batch.isCompletedExceptionally()) {
                statistics.recorder.incrementNumBatchReceiveFailed();
                throw e;
            }
            return batch.join();
        }
    }

    @Override
    protected CompletableFuture<Messages<T>> internalBatchReceiveAsync() {
        return receives.batchReceiveAsync();
    }

    @Override
    public void acknowledge(@Nullable Message<?> message) throws PulsarClientException {
        CompletableFuture<Void> ack = acknowledgeAsync(message);
        if (!ack.isDone() || ack.isCompletedExceptionally()) {
            PulsarExceptions.await(ack);
        }
    }

    /** A message knows its segment, which spares the commonest ack the search for it. */
    @Override
    public CompletableFuture<Void> acknowledgeAsync(@Nullable Message<?> message) {
        if (!(message instanceof SegmentMessage<?> own && own.source.isOpenFor(calls))) {
            return super.acknowledgeAsync(message);
        }
        MessageId id = calls.hasInterceptors() ? own.getMessageId() : own.position(); // otherwise it is only counted
        return counted(own.source.acks.acknowledgeOwn(own.position(), null), List.of(id), false);
    }

    @Override
    public CompletableFuture<Void> acknowledgeAsync(@Nullable MessageId id, @Nullable Transaction transaction) {
        if (id == null || closing.get()) {
            return refused(super.acknowledgeAsync(id, null), transaction);
        }
        return counted(acks.acknowledge(id, transaction), List.of(id), false);
    }

    @Override
    public CompletableFuture<Void> acknowledgeAsync(@Nullable List<MessageId> ids) {
        return acknowledgeAsync(ids, null);
    }

    @Override
    public CompletableFuture<Void> acknowledgeAsync(@Nullable List<MessageId> ids, @Nullable Transaction transaction) {
        if (ids == null || ids.stream().anyMatch(Objects::isNull) || closing.get()) {
            return refused(super.acknowledgeAsync(ids, null), transaction);
        }
        return counted(acks.acknowledge(ids, transaction), new ArrayList<>(ids), false);
    }

    @Override
    public CompletableFuture<Void> acknowledgeCumulativeAsync(
            @Nullable MessageId id, @Nullable Transaction transaction) {
        if (id == null || closing.get() || !settings.allowsCumulativeAcks()) {
            return refused(super.acknowledgeCumulativeAsync(id, null), transaction);
        }
        return counted(acks.acknowledgeThrough(id, transaction), List.of(id), true);
    }

    @Override
    public void negativeAcknowledge(MessageId id) {
        acks.negativeAcknowledge(id, null);
    }

    @Override
    public void negativeAcknowledge(Message<?> message) {
        acks.negativeAcknowledge(message.getMessageId(), message);
    }

    @Override
    public void redeliverUnacknowledgedMessages() {
        core.redeliverAll();
    }

    @Override
    public void redeliverUnacknowledgedMessages(Set<MessageId> ids) {
        ids.forEach(acks::redeliver);
    }

    @Override
    protected CompletableFuture<Void> doReconsumeLater(
            Message<?> message,
            CommandAck.AckType type,
            @Nullable Map<String, String> properties,
            long delay,
            TimeUnit unit) {
        MessageId id = message.getMessageId();
        return FutureUtil.supplySafely(() -> deadLetters.reconsumeLater(message, properties, unit.toMillis(delay)))
                .thenCompose(stored ->
                        type == CommandAck.AckType.Cumulative ? acknowledgeCumulativeAsync(id) : acknowledgeAsync(id))
                .whenComplete((done, failure) -> {
                    if (failure != null && !closing.get()) {
                        acks.redeliver(id);
                    }
                });
    }

    @Override
    public CompletableFuture<Void> seekAsync(MessageId id) {
        return positioning.seek(id);
    }

    @Override
    public CompletableFuture<Void> seekAsync(long timestamp) {
        return positioning.seek(topic -> timestamp);
    }

    @Override
    public CompletableFuture<Void> seekAsync(@Nullable Function<String, Object> targets) {
        return targets == null ? super.seekAsync(targets) : positioning.seek(targets);
    }

    @Override
    public CompletableFuture<Boolean> hasMessageAvailableAsync() {
        return positioning.hasUnread();
    }

    @Override
    public CompletableFuture<List<TopicMessageId>> getLastMessageIdsAsync() {
        return positioning.lastIds();
    }

    /**
     * Returns the greatest of the segments' last ids.
     *
     * @deprecated as in v4
     */
    @Override
    @Deprecated
    public CompletableFuture<MessageId> getLastMessageIdAsync() {
        return positioning
                .lastIds()
                .thenApply(ids -> ids.stream()
                        .map(Positions::withoutTopic)
                        .max(Comparator.<MessageId, Boolean>comparing(id -> ((MessageIdAdv) id).getEntryId() >= 0)
                                .thenComparing(Comparator.naturalOrder()))
                        .orElse(MessageId.earliest));
    }

    @Override
    public void pause() {
        super.pause();
        core.setPaused(true);
    }

    @Override
    public void resume() {
        super.resume();
        core.setPaused(false);
    }

    @Override
    public CompletableFuture<Void> unsubscribeAsync(boolean force) {
        return closing.get()
                ? failedFuture(ConsumerCore.alreadyClosed())
                : core.unsubscribe.run(force).thenCompose(done -> closeAsync());
    }

    /** Returns within the operation timeout. By then, each ack that was made has been sent, if it could be. */
    @Override
    @SuppressWarnings("UnsynchronizedOverridesSynchronized") // the consumer's lock comes first
    public CompletableFuture<Void> closeAsync() {
        if (!closing.getAndSet(true)) {
            var unused = Futures.settled(List.of(core.close(), deadLetters.close(), super.closeAsync()))
                    .completeOnTimeout(false, client.getConfiguration().getOperationTimeoutMs(), MILLISECONDS)
                    .thenRunAsync(() -> closed.complete(null), Threads.CALLBACKS);
            settings.scope().close();
        }
        return closed.copy();
    }

    @Override
    public boolean isConnected() {
        return core.isConnected();
    }

    @Override
    public boolean hasReachedEndOfTopic() {
        return core.hasEnded();
    }

    @Override
    public long getLastDisconnectedTimestamp() {
        return core.segments()
                .mapToLong(SegmentConsumer::getLastDisconnectedTimestamp)
                .max()
                .orElse(0);
    }

    @Override
    public int numMessagesInQueue() {
        return core.segments().mapToInt(SegmentConsumer::numMessagesInQueue).sum();
    }

    @Override
    public int getTotalIncomingMessages() {
        return numMessagesInQueue();
    }

    @Override
    public int getAvailablePermits() {
        return core.segments().mapToInt(SegmentConsumer::getAvailablePermits).sum();
    }

    @Override
    public ConsumerStatsRecorder getStats() {
        return statistics;
    }

    /** Pulsar's constructor asks too, before the names are known. */
    @Override
    public String getTopic() {
        return requireNonNullElse(topics, topic);
    }

    @Override
    public String toString() {
        return "Consumer '" + consumerName + "' of subscription '" + subscription + "' on '" + topics + "'";
    }

    /** Takes the failure that Pulsar's own checks give. */
    private CompletableFuture<Void> refused(CompletableFuture<Void> ack, @Nullable Transaction transaction) {
        return ack.exceptionallyCompose(failure -> acks.refuse(failure, transaction));
    }

    private CompletableFuture<Void> counted(CompletableFuture<Void> ack, List<MessageId> ids, boolean isCumulative) {
        if (ack.isDone() && !ack.isCompletedExceptionally()) {
            acknowledged(ids, isCumulative, null);
            return ack;
        }
        CompletableFuture<Void> result = new CompletableFuture<>();
        var unused = ack.whenComplete((done, failure) -> {
            acknowledged(ids, isCumulative, failure == null ? null : Futures.causeOf(failure));
            if (failure == null) {
                result.complete(null);
            } else {
                result.completeExceptionally(Futures.causeOf(failure));
            }
        });
        return result;
    }

    private void acknowledged(List<MessageId> ids, boolean isCumulative, @Nullable Throwable failure) {
        if (failure == null) {
            statistics.recorder.incrementNumAcksSent(ids.size());
        } else {
            statistics.recorder.incrementNumAcksFailed();
        }
        if (isCumulative) {
            onAcknowledgeCumulative(ids, failure);
        } else {
            onAcknowledge(ids, failure);
        }
    }

    /** Leads the core's calls to the application's listeners, interceptors and policies. */
    private final class Calls implements Application<T> {
        @Override
        public Message<T> consumed(SegmentMessage<T> message) {
            statistics.recorder.updateNumMsgsReceived(message);
            return beforeConsume(message);
        }

        @Override
        public MessageListenerExecutor listenerExecutor() {
            return messageListenerExecutor;
        }

        /** Pulsar's listener threads are shared, so each call runs under the class loader of whoever subscribed. */
        @Override
        public void callListener(SegmentMessage<T> message) {
            Thread thread = Thread.currentThread();
            ClassLoader own = thread.getContextClassLoader();
            thread.setContextClassLoader(subscribersLoader);
            try {
                if (decryptFailListener != null && SegmentMessage.isEncrypted(message)) {
                    decryptFailListener.received(ScalableConsumer.this, consumed(message));
                } else {
                    listener.received(ScalableConsumer.this, consumed(message));
                }
            } catch (Throwable e) {
                LOG.error("The listener of subscription '{}' failed on {}", subscription, message, e);
            } finally {
                thread.setContextClassLoader(own);
            }
        }

        /** Tells the application on its listener's thread, with the segment's id as the partition. */
        @Override
        public void activityChanged(boolean isActive, int segment) {
            if (consumerEventListener != null) {
                externalPinnedExecutor.execute(() -> {
                    if (isActive) {
                        consumerEventListener.becameActive(ScalableConsumer.this, segment);
                    } else {
                        consumerEventListener.becameInactive(ScalableConsumer.this, segment);
                    }
                });
            }
        }

        @Override
        public boolean hasInterceptors() {
            return interceptors != null;
        }

        @Override
        public Message<T> interceptArrival(Message<T> message) {
            return onArrival(message);
        }

        @Override
        public void interceptNacks(Set<MessageId> ids) {
            onNegativeAcksSend(ids);
        }

        @Override
        public void interceptTimeouts(Set<MessageId> ids) {
            onAckTimeoutSend(ids);
        }

        @Override
        public void partitionsChanged(String topic, int partitions) {
            onPartitionsChange(topic, partitions);
        }

        @Override
        public void reachedEnd() {
            if (listener != null && !externalPinnedExecutor.isShutdown()) {
                externalPinnedExecutor.execute(
                        () -> listener.reachedEndOfTopic(ScalableConsumer.this)); // after its last message
            }
        }

        @Override
        public boolean isDead(Message<?> message) {
            return deadLetters.isDead(message);
        }

        @Override
        public void publishDead(List<SegmentMessage<T>> messages, Runnable redeliver) {
            deadLetters.publish(messages, redeliver);
        }

        @Override
        public void requireReadable(Input input) throws PulsarClientException {
            deadLetters.requireRegistrable(input);
        }

        @Override
        public CompletableFuture<?> subscribed(Input input) {
            return deadLetters.registerInitialSubscription(input);
        }
    }
}
