package io.github.v5adapters.producer;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.v5adapters.internal.MessageFields;
import io.github.v5adapters.internal.ProducerHost;
import io.github.v5adapters.internal.ProducerSettings;
import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.internal.Retries;
import io.github.v5adapters.internal.SegmentProducers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.PulsarClientException.AlreadyClosedException;
import org.apache.pulsar.client.api.PulsarClientException.TopicTerminatedException;
import org.apache.pulsar.client.api.v5.MessageId;
import org.apache.pulsar.client.api.v5.Producer;
import org.apache.pulsar.client.api.v5.ProducerBuilder;
import org.apache.pulsar.client.api.v5.Transaction;
import org.apache.pulsar.client.api.v5.async.AsyncMessageBuilder;
import org.jspecify.annotations.Nullable;

/**
 * One V5 producer, and so one schema. Any thread may call it.
 *
 * <p>Every message goes through V5's asynchronous send, since its blocking one overtakes sends that wait for an attach
 * or a split.
 */
final class Channel {
    private final Producer<byte[]> producer;
    private final SegmentProducers segments;
    private final ProducerSettings settings;
    private final ProducerHost host;
    private final Runnable recordState = this::recordState;

    // V5 forgets a segment's producer at a split and at close. These keep what such producers knew.
    private List<org.apache.pulsar.client.api.Producer<?>> lastAttached = List.of();
    private long lastSequenceId;
    private long lastDisconnected;

    private Channel(Producer<byte[]> producer, ProducerSettings settings, ProducerHost host) {
        this.producer = producer;
        this.segments = new SegmentProducers(producer);
        this.settings = settings;
        this.host = host;
        this.lastSequenceId = producer.lastSequenceId();
    }

    /** Creates a producer and attaches it, so that the broker refuses a schema or a name now and not at a send. */
    static CompletableFuture<Channel> open(
            ProducerBuilder<byte[]> builder, ProducerSettings settings, ProducerHost host) {
        return Retries.creating(builder::createAsync, host::isClosed)
                .thenCompose(producer -> completedFuture(producer)
                        .thenCompose(created -> new Channel(created, settings, host).attach())
                        .exceptionallyCompose(
                                failure -> producer.async().close().thenCompose(closed -> failedFuture(failure))));
    }

    private CompletableFuture<Channel> attach() {
        CompletableFuture<?>[] attaches = segments.activeSegments().stream()
                .limit(settings.lazyStart() ? 1 : Long.MAX_VALUE)
                .map(segment -> segments.attach(segment)
                        .exceptionallyCompose(
                                failure -> wasSealed(segment, failure) ? completedFuture(null) : failedFuture(failure)))
                .toArray(CompletableFuture<?>[]::new);
        return CompletableFuture.allOf(attaches).thenApply(attached -> {
            recordState();
            return this;
        });
    }

    /** A split or a merge seals a segment before the client hears of it. Sends will find its successor. */
    private boolean wasSealed(long segment, Throwable failure) {
        return !segments.activeSegments().contains(segment)
                || (PulsarExceptions.toV4(failure) instanceof TopicTerminatedException
                        && producer.topic().equals(settings.topic()));
    }

    /** Blocks while the client's memory is full, if the settings say so and this is no IO thread. */
    CompletableFuture<MessageId> send(
            @Nullable Transaction transaction,
            @Nullable String key,
            byte @Nullable [] payload,
            @Nullable MessageFields fields) {
        AsyncMessageBuilder<byte[]> message = producer.async().newMessage();
        if (payload != null) {
            message.value(payload);
        }
        if (key != null) {
            message.key(key);
        }
        if (transaction != null) {
            message.transaction(transaction);
        }
        if (fields != null) {
            fields.writeTo(message);
        }
        CompletableFuture<MessageId> sent = message.send();
        segments.watchAttaches(settings.sendTimeoutMillis(), recordState);
        return sent;
    }

    /** Sends the open batches. */
    void push() {
        segments.pushBatches();
    }

    /** Returns a future that completes when the sends so far have ended, well or not. */
    CompletableFuture<?> drained() {
        return segments.hasOpenSends()
                ? producer.async().flush().exceptionally(failure -> null)
                : completedFuture(null);
    }

    /** Lets later sends attach anew. The caller must hold no lock of Pulsar's. */
    void recover() {
        segments.forgetFailedAttaches();
    }

    /** Returns the name that was set, or else the one that the broker gave to the first segment's producer. */
    String name() {
        String name = settings.producerName();
        if (name != null && !name.isBlank()) {
            return name;
        }
        return segments.attached().stream()
                .map(org.apache.pulsar.client.api.Producer::getProducerName)
                .findFirst()
                .orElse(producer.topic());
    }

    boolean isConnected() {
        return !host.isClosed() && segments.isConnected();
    }

    synchronized long lastSequenceId() {
        recordState();
        return lastSequenceId;
    }

    synchronized long lastDisconnected() {
        recordState();
        return lastDisconnected;
    }

    private synchronized void recordState() {
        lastAttached.forEach(this::recordStateOf);
        lastAttached = segments.attached();
        lastAttached.forEach(this::recordStateOf);
    }

    private void recordStateOf(org.apache.pulsar.client.api.Producer<?> segment) {
        lastSequenceId = Math.max(lastSequenceId, segment.getLastSequenceId());
        lastDisconnected = Math.max(lastDisconnected, segment.getLastDisconnectedTimestamp());
    }

    /** Fails the open sends and all later ones. */
    CompletableFuture<Void> close() {
        recordState();
        return producer.async().close().whenComplete((closed, failure) -> segments.failOpenSends(closedError()));
    }

    AlreadyClosedException closedError() {
        return new AlreadyClosedException("The producer for '" + settings.topic() + "' is closed.");
    }
}
