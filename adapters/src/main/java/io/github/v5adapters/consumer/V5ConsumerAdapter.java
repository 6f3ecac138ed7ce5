package io.github.v5adapters.consumer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.v5adapters.internal.Internal;
import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.internal.SegmentConsumers;
import io.github.v5adapters.internal.Threads;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerStats;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageListener;
import org.apache.pulsar.client.api.Messages;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.client.api.v5.QueueConsumer;
import org.apache.pulsar.client.api.v5.StreamConsumer;
import org.jspecify.annotations.Nullable;

/** A v4 consumer over one V5 consumer for each of its topics. Any thread may call it. */
@Internal
public final class V5ConsumerAdapter<T> extends AbstractConsumer<T> {
    private final String topic;
    private final ConsumerOptions<T> options;
    private final ScheduledExecutorService timer;
    private final Events<T> events;
    private final List<Feed<T>> feeds;
    private final Receiver<T> receiver;
    private final Acknowledger<T> acknowledger;
    private final long startNanos = System.nanoTime();
    private final Closing closing = new Closing();
    private final @Nullable Future<?> ackTimeouts;

    private <C> V5ConsumerAdapter(
            PulsarClient client, Map<String, C> consumers, ConsumerOptions<T> options, FeedFactory<T, C> factory) {
        SegmentConsumers.requireSupport();
        this.options = options;
        topic = String.join(",", consumers.keySet());
        timer = Threads.single("consumer-timer", options.contextLoader());
        events = new Events<>(this, options.interceptors());
        FeedContext<T> context = new FeedContext<>(options, client, timer, events);
        feeds = consumers.entrySet().stream()
                .map(entry -> factory.create(context, entry.getKey(), entry.getValue()))
                .toList();
        acknowledger = new Acknowledger<>(topic, feeds, options);
        receiver = new Receiver<>(topic, feeds, events::consumed, options.listener() != null, options.contextLoader());
        receiver.setPaused(options.startPaused());
        long tick = Math.min(
                options.ackTimeoutTick().toNanos(), options.ackTimeout().toNanos());
        ackTimeouts = tick == 0
                ? null
                : timer.scheduleWithFixedDelay(() -> feeds.forEach(Feed::expire), tick, tick, NANOSECONDS);
    }

    /** Takes over queue consumers, given by the names of their topics. The client makes dead letter producers. */
    public static <T> V5ConsumerAdapter<T> ofQueues(
            PulsarClient client, Map<String, QueueConsumer<T>> consumers, ConsumerOptions<T> options) {
        return new V5ConsumerAdapter<T>(client, consumers, options, QueueFeed::new).start();
    }

    /** As {@link #ofQueues}, for stream consumers. */
    public static <T> V5ConsumerAdapter<T> ofStreams(
            PulsarClient client, Map<String, StreamConsumer<T>> consumers, ConsumerOptions<T> options) {
        return new V5ConsumerAdapter<T>(client, consumers, options, StreamFeed::new).start();
    }

    private V5ConsumerAdapter<T> start() {
        MessageListener<T> listener = options.listener();
        if (listener != null) {
            receiver.listen(message -> listener.received(this, message), options.listenerExecutor());
        }
        return this;
    }

    /** Returns a future that ends when this consumer has closed. */
    public CompletableFuture<Void> whenClosed() {
        return closing.done();
    }

    @Override
    public Message<T> receive() throws PulsarClientException {
        return Objects.requireNonNull(receiveWithin(Intake.FOREVER));
    }

    @Override
    public @Nullable Message<T> receive(int timeout, TimeUnit unit) throws PulsarClientException {
        return receiveWithin(unit.toNanos(timeout));
    }

    private @Nullable Message<T> receiveWithin(long nanos) throws PulsarClientException {
        try {
            return receiver.receive(nanos);
        } catch (PulsarClientException e) {
            events.failedReceives.increment();
            throw e;
        }
    }

    @Override
    public CompletableFuture<Message<T>> receiveAsync() {
        return receiver.receiveAsync();
    }

    @Override
    public Messages<T> batchReceive() throws PulsarClientException {
        try {
            return receiver.receiveBatch(options.batchPolicy());
        } catch (PulsarClientException e) {
            events.failedBatchReceives.increment();
            throw e;
        }
    }

    @Override
    public CompletableFuture<Messages<T>> batchReceiveAsync() {
        return receiver.receiveBatchAsync(options.batchPolicy());
    }

    @Override
    void acknowledge(MessageId id, boolean cumulative, @Nullable Transaction transaction) throws PulsarClientException {
        try {
            if (receiver.isClosed()) {
                throw Intake.alreadyClosed();
            } else if (cumulative) {
                acknowledger.cumulative(id, transaction);
            } else {
                acknowledger.individual(id, transaction);
            }
        } catch (PulsarClientException e) {
            events.acknowledged(id, cumulative, e);
            throw e;
        }
        events.acknowledged(id, cumulative, null);
    }

    @Override
    public void negativeAcknowledge(MessageId id) {
        acknowledger.negative(id);
    }

    @Override
    public void redeliverUnacknowledgedMessages() {
        feeds.forEach(Feed::redeliverAll);
    }

    @Override
    public void pause() {
        receiver.setPaused(true);
    }

    @Override
    public void resume() {
        receiver.setPaused(false);
    }

    @Override
    public void close() throws PulsarClientException {
        PulsarExceptions.await(closeAsync());
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        List<AutoCloseable> parts = new ArrayList<>(feeds);
        parts.add(events::closed);
        return closing.begin(
                () -> {
                    receiver.close();
                    if (ackTimeouts != null) {
                        ackTimeouts.cancel(false);
                    }
                },
                parts);
    }

    @Override
    public String getTopic() {
        return topic;
    }

    @Override
    public String getSubscription() {
        return options.subscription();
    }

    @Override
    public String getConsumerName() {
        return options.consumerName();
    }

    @Override
    public boolean isConnected() {
        return !receiver.isClosed() && feeds.stream().allMatch(feed -> SegmentConsumers.allConnected(feed.v5()));
    }

    @Override
    public long getLastDisconnectedTimestamp() {
        return feeds.stream()
                .flatMap(feed -> SegmentConsumers.attached(feed.v5()).stream())
                .mapToLong(Consumer::getLastDisconnectedTimestamp)
                .max()
                .orElse(0);
    }

    /** A scalable topic cannot be terminated, and V5 follows a classic one that is, since that is how it migrates. */
    @Override
    public boolean hasReachedEndOfTopic() {
        return false;
    }

    @Override
    @SuppressWarnings("deprecation") // the interface's return type
    public ConsumerStats getStats() {
        return new Statistics(
                (System.nanoTime() - startNanos) / 1e9,
                events.messages.sum(),
                events.bytes.sum(),
                events.acks.sum(),
                events.failedAcks.sum(),
                events.failedReceives.sum(),
                events.failedBatchReceives.sum());
    }

    @Override
    public String toString() {
        return "Consumer of '" + topic + "' on subscription '" + options.subscription() + "'";
    }

    private interface FeedFactory<T, C> {
        Feed<T> create(FeedContext<T> context, String topic, C consumer);
    }
}
