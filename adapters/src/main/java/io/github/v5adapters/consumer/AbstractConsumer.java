package io.github.v5adapters.consumer;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Messages;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.TopicMessageId;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.jspecify.annotations.Nullable;

/** The overloads of v4's {@link Consumer}: each ack comes down to one method, and what V5 cannot do is refused. */
abstract class AbstractConsumer<T> implements Consumer<T> {
    /** Acknowledges without blocking. */
    abstract void acknowledge(MessageId id, boolean cumulative, @Nullable Transaction transaction)
            throws PulsarClientException;

    @Override
    public final void acknowledge(MessageId id) throws PulsarClientException {
        acknowledge(present(id), false, null);
    }

    @Override
    public final void acknowledge(Message<?> message) throws PulsarClientException {
        acknowledge(idOf(message));
    }

    @Override
    public final void acknowledge(List<MessageId> ids) throws PulsarClientException {
        acknowledgeAll(ids, null);
    }

    @Override
    public final void acknowledge(Messages<?> messages) throws PulsarClientException {
        acknowledge(idsOf(messages));
    }

    @Override
    public final void acknowledgeCumulative(MessageId id) throws PulsarClientException {
        acknowledge(present(id), true, null);
    }

    @Override
    public final void acknowledgeCumulative(Message<?> message) throws PulsarClientException {
        acknowledgeCumulative(idOf(message));
    }

    @Override
    public final CompletableFuture<Void> acknowledgeAsync(MessageId id, @Nullable Transaction transaction) {
        return outcome(() -> acknowledge(present(id), false, transaction));
    }

    @Override
    public final CompletableFuture<Void> acknowledgeAsync(Message<?> message) {
        return outcome(() -> acknowledge(message));
    }

    @Override
    public final CompletableFuture<Void> acknowledgeAsync(List<MessageId> ids) {
        return acknowledgeAsync(ids, null);
    }

    @Override
    public final CompletableFuture<Void> acknowledgeAsync(List<MessageId> ids, @Nullable Transaction transaction) {
        return outcome(() -> acknowledgeAll(ids, transaction));
    }

    @Override
    public final CompletableFuture<Void> acknowledgeAsync(Messages<?> messages) {
        return acknowledgeAsync(messages, null);
    }

    @Override
    public final CompletableFuture<Void> acknowledgeAsync(Messages<?> messages, @Nullable Transaction transaction) {
        return outcome(() -> acknowledgeAll(idsOf(messages), transaction));
    }

    @Override
    public final CompletableFuture<Void> acknowledgeCumulativeAsync(MessageId id, @Nullable Transaction transaction) {
        return outcome(() -> acknowledge(present(id), true, transaction));
    }

    @Override
    public final CompletableFuture<Void> acknowledgeCumulativeAsync(Message<?> message) {
        return outcome(() -> acknowledgeCumulative(message));
    }

    @Override
    public final void negativeAcknowledge(Message<?> message) {
        negativeAcknowledge(message.getMessageId());
    }

    @Override
    public final void negativeAcknowledge(Messages<?> messages) {
        messages.forEach(this::negativeAcknowledge);
    }

    @Override
    public final void unsubscribe() throws PulsarClientException {
        throw Refusal.unsubscribe(getTopic());
    }

    @Override
    public final CompletableFuture<Void> unsubscribeAsync() {
        return failedFuture(Refusal.unsubscribe(getTopic()));
    }

    @Override
    public final void unsubscribe(boolean force) throws PulsarClientException {
        throw Refusal.unsubscribe(getTopic());
    }

    @Override
    public final CompletableFuture<Void> unsubscribeAsync(boolean force) {
        return failedFuture(Refusal.unsubscribe(getTopic()));
    }

    @Override
    public final void seek(MessageId id) throws PulsarClientException {
        throw Refusal.consumerSeek(getTopic());
    }

    @Override
    public final CompletableFuture<Void> seekAsync(MessageId id) {
        return failedFuture(Refusal.consumerSeek(getTopic()));
    }

    @Override
    public final void seek(long timestamp) throws PulsarClientException {
        throw Refusal.consumerSeek(getTopic());
    }

    @Override
    public final CompletableFuture<Void> seekAsync(long timestamp) {
        return failedFuture(Refusal.consumerSeek(getTopic()));
    }

    @Override
    public final void seek(Function<String, Object> positions) throws PulsarClientException {
        throw Refusal.consumerSeek(getTopic());
    }

    @Override
    public final CompletableFuture<Void> seekAsync(Function<String, Object> positions) {
        return failedFuture(Refusal.consumerSeek(getTopic()));
    }

    @Override
    public final void reconsumeLater(Message<?> message, long delay, TimeUnit unit) throws PulsarClientException {
        throw Refusal.reconsumeLater(getTopic());
    }

    @Override
    public final CompletableFuture<Void> reconsumeLaterAsync(Message<?> message, long delay, TimeUnit unit) {
        return failedFuture(Refusal.reconsumeLater(getTopic()));
    }

    @Override
    public final void reconsumeLater(Message<?> message, Map<String, String> properties, long delay, TimeUnit unit)
            throws PulsarClientException {
        throw Refusal.reconsumeLater(getTopic());
    }

    @Override
    public final CompletableFuture<Void> reconsumeLaterAsync(
            Message<?> message, Map<String, String> properties, long delay, TimeUnit unit) {
        return failedFuture(Refusal.reconsumeLater(getTopic()));
    }

    @Override
    public final void reconsumeLater(Messages<?> messages, long delay, TimeUnit unit) throws PulsarClientException {
        throw Refusal.reconsumeLater(getTopic());
    }

    @Override
    public final CompletableFuture<Void> reconsumeLaterAsync(Messages<?> messages, long delay, TimeUnit unit) {
        return failedFuture(Refusal.reconsumeLater(getTopic()));
    }

    @Override
    public final void reconsumeLaterCumulative(Message<?> message, long delay, TimeUnit unit)
            throws PulsarClientException {
        throw Refusal.reconsumeLater(getTopic());
    }

    @Override
    public final CompletableFuture<Void> reconsumeLaterCumulativeAsync(Message<?> message, long delay, TimeUnit unit) {
        return failedFuture(Refusal.reconsumeLater(getTopic()));
    }

    @Override
    public final CompletableFuture<Void> reconsumeLaterCumulativeAsync(
            Message<?> message, Map<String, String> properties, long delay, TimeUnit unit) {
        return failedFuture(Refusal.reconsumeLater(getTopic()));
    }

    @Override
    @Deprecated
    public final MessageId getLastMessageId() throws PulsarClientException {
        throw Refusal.lastMessageIds(getTopic());
    }

    @Override
    @Deprecated
    public final CompletableFuture<MessageId> getLastMessageIdAsync() {
        return failedFuture(Refusal.lastMessageIds(getTopic()));
    }

    @Override
    public final List<TopicMessageId> getLastMessageIds() throws PulsarClientException {
        throw Refusal.lastMessageIds(getTopic());
    }

    @Override
    public final CompletableFuture<List<TopicMessageId>> getLastMessageIdsAsync() {
        return failedFuture(Refusal.lastMessageIds(getTopic()));
    }

    private void acknowledgeAll(List<MessageId> ids, @Nullable Transaction transaction) throws PulsarClientException {
        for (MessageId id : present(ids)) {
            present(id);
        }
        for (MessageId id : ids) {
            acknowledge(id, false, transaction);
        }
    }

    private static MessageId idOf(Message<?> message) throws PulsarClientException {
        return present(present(message).getMessageId());
    }

    private static List<MessageId> idsOf(Messages<?> messages) throws PulsarClientException {
        List<MessageId> ids = new ArrayList<>();
        for (Message<?> message : present(messages)) {
            ids.add(idOf(message));
        }
        return ids;
    }

    private static <V> V present(@Nullable V argument) throws PulsarClientException {
        if (argument == null) {
            throw new PulsarClientException.InvalidMessageException("Cannot acknowledge a null message or id");
        }
        return argument;
    }

    private static CompletableFuture<Void> outcome(Ack ack) {
        try {
            ack.run();
            return completedFuture(null);
        } catch (PulsarClientException | IllegalArgumentException e) {
            return failedFuture(e);
        }
    }

    private interface Ack {
        void run() throws PulsarClientException;
    }
}
