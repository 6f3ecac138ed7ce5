package io.github.v5adapters.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.github.v5adapters.consumer.OpenRecord.State;
import io.github.v5adapters.message.MessageView;
import io.github.v5adapters.source.Delivery;
import io.github.v5adapters.source.V5Source;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.RedeliveryBackoff;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.common.api.EncryptionContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One topic of a consumer: v4's acks and nacks by id, on top of a {@link V5Source}'s deliveries. The subclasses say how
 * a record is acknowledged and how it comes again. Any thread may call it.
 *
 * <p>Its monitor guards all state, the records' too. Of the application's code, only a backoff runs under it.
 */
abstract sealed class Feed<T> implements Inbox<T>, AutoCloseable permits QueueFeed, StreamFeed {
    /** The most that the open records of a topic may weigh. They keep their messages, to deliver them again. */
    static final long MAX_OPEN_BYTES = 128L << 20;

    /** The source's bound. It is reached only by finished records that wait behind an unfinished one. */
    static final int MAX_IN_FLIGHT = 250_000;

    private static final Logger LOG = LoggerFactory.getLogger(Feed.class);
    private static final long DEAD_LETTER_RETRY_MILLIS = 1_000;

    final String topic;
    final ConsumerOptions<T> options;
    final V5Source<T> source;
    final ScheduledExecutorService timer;
    final OpenRecords<T> open = new OpenRecords<>();

    private final @Nullable DeadLetters deadLetters;
    private final Events<T> events;

    /** Records to hand out before any new one: put back, or delivered again. */
    private final Deque<OpenRecord<T>> ready = new ArrayDeque<>();

    private boolean closed;
    private boolean warnedOfBound;

    Feed(FeedContext<T> context, String topic, V5Source<T> source) {
        this.topic = topic;
        this.source = source;
        options = context.options();
        timer = context.timer();
        events = context.events();
        deadLetters = DeadLetters.of(context.client(), topic, options);
    }

    /** Acknowledges the message at a position, if this topic has it open. */
    abstract boolean acknowledge(MessageId position, @Nullable Transaction transaction) throws PulsarClientException;

    /** Completes a record of this topic, and all that the application received from it before and still holds. */
    abstract boolean acknowledgeThrough(MessageId position, @Nullable Transaction transaction)
            throws PulsarClientException;

    /** Deals with an individual ack that no topic has open. */
    abstract void acknowledgeUnknown(MessageId id, @Nullable Transaction transaction) throws PulsarClientException;

    /** Brings a waiting record to the application again. Called under the monitor. */
    abstract void redeliver(OpenRecord<T> record);

    /** Called under the monitor when the open records are at their bound. */
    void tryToMakeRoom() {}

    /** Called under the monitor after records were completed. */
    void completed() {}

    /** Called under the monitor just before the source closes. */
    void closing() {}

    /** Returns V5's consumer. */
    abstract Object v5();

    @Override
    public final @Nullable Taken<T> take(Duration timeout) throws PulsarClientException, InterruptedException {
        synchronized (this) {
            for (OpenRecord<T> record; (record = ready.poll()) != null; ) {
                if (record.state == State.READY) {
                    return record;
                }
            }
            if (open.weight() >= MAX_OPEN_BYTES && !awaitRoom(timeout)) {
                return null;
            }
        }
        Delivery<T> delivery = source.poll(timeout);
        while (delivery != null) {
            OpenRecord<T> record = new OpenRecord<>(this, delivery, ((MessageView<T>) delivery.message()).named(topic));
            if (admit(record)) {
                return record;
            }
            delivery = hasRoom() ? source.poll(Duration.ZERO) : null;
        }
        return null;
    }

    final synchronized void handOut(OpenRecord<T> record) {
        // A record that came again may have been acknowledged since it was taken.
        if (record.state == State.READY && !closed) {
            open.add(record, State.HELD);
            if (!options.ackTimeout().isZero()) {
                record.handedOutNanos = System.nanoTime();
            }
        }
    }

    final synchronized void putBack(OpenRecord<T> record) {
        ready.addFirst(record);
    }

    /** Nacks the message at a position, if this topic has it open. */
    final synchronized boolean nack(MessageId position) {
        OpenRecord<T> record = open.get(position);
        if (record != null && record.state == State.HELD) {
            retryAfter(record, options.nackBackoff(), events::nackSent);
        }
        return record != null;
    }

    /** Has everything that is with the application delivered again, in order. */
    final synchronized void redeliverAll() {
        open.heldWhile(record -> true).forEach(this::redeliver);
    }

    /** Treats the records that the application has held past the ack timeout like nacked ones. */
    final synchronized void expire() {
        long cutoff = System.nanoTime() - options.ackTimeout().toNanos();
        for (OpenRecord<T> record : open.heldWhile(held -> held.handedOutNanos - cutoff <= 0)) {
            retryAfter(record, options.ackTimeoutBackoff(), events::ackTimeoutSent);
        }
    }

    /** Hands over the finished acks, and closes V5's consumer. */
    @Override
    public final void close() throws PulsarClientException {
        synchronized (this) {
            closed = true;
            closing();
            open.clear();
            ready.clear();
            notifyAll();
        }
        if (deadLetters != null) {
            deadLetters.close();
        }
        source.close();
    }

    /** Call under the monitor. */
    final void settle(List<OpenRecord<T>> records, Consumer<Delivery<T>> outcome) {
        boolean wasFull = open.weight() >= MAX_OPEN_BYTES;
        records.forEach(record -> open.settle(record, outcome));
        if (wasFull) {
            notifyAll();
        }
    }

    /** Call under the monitor. */
    final void complete(List<OpenRecord<T>> records) {
        settle(records, Delivery::complete);
        completed();
    }

    /** Call under the monitor. */
    final void enqueue(OpenRecord<T> record) {
        record.state = State.READY;
        ready.addLast(record);
    }

    /** Returns whether a new record is for the application. */
    private boolean admit(OpenRecord<T> record) {
        MessageView<T> message = record.message;
        if (options.withholdUndecrypted()
                && message.getEncryptionCtx()
                        .filter(EncryptionContext::isEncrypted)
                        .isPresent()) {
            LOG.error(
                    "Cannot decrypt {}. It stays unacknowledged and holds back its segment's acks: subscribe again with"
                            + " its key, or with another cryptoFailureAction.",
                    message);
            return false;
        }
        if (deadLetters != null && message.getRedeliveryCount() > deadLetters.maxRedeliveries()) {
            synchronized (this) {
                open.add(record, State.WAITING);
                record.timer = timer.schedule(() -> bury(record, deadLetters), 0, MILLISECONDS);
            }
            return false;
        }
        return true;
    }

    private synchronized boolean hasRoom() {
        return open.weight() < MAX_OPEN_BYTES;
    }

    private boolean awaitRoom(Duration timeout) throws InterruptedException {
        tryToMakeRoom();
        if (!hasRoom()) {
            if (!warnedOfBound) {
                warnedOfBound = true;
                LOG.warn(
                        "The consumer of '{}' holds {} MiB of unacknowledged messages, and receives more only as they are"
                                + " acknowledged.",
                        topic,
                        MAX_OPEN_BYTES >> 20);
            }
            NANOSECONDS.timedWait(this, timeout.toNanos());
            return false; // the caller comes back, and sees redeliveries first
        }
        return true;
    }

    private void retryAfter(OpenRecord<T> record, RedeliveryBackoff backoff, Consumer<MessageId> announce) {
        long delayMillis = backoff.next(record.message.getRedeliveryCount());
        record.state = State.WAITING;
        record.timer = timer.schedule(() -> retry(record, announce), delayMillis, MILLISECONDS);
    }

    private void retry(OpenRecord<T> record, Consumer<MessageId> announce) {
        MessageView<T> message;
        synchronized (this) {
            if (record.state != State.WAITING) {
                return;
            }
            message = record.message;
        }
        announce.accept(message.getMessageId());
        if (deadLetters != null && message.getRedeliveryCount() >= deadLetters.maxRedeliveries()) {
            bury(record, deadLetters);
        } else {
            whileWaiting(record, () -> redeliver(record));
        }
    }

    /** Completes a record once the dead letter topic has it, however many attempts that takes. */
    private void bury(OpenRecord<T> record, DeadLetters to) {
        var unused = to.publish(record.message)
                .whenComplete((id, failure) -> whileWaiting(record, () -> {
                    if (failure == null) {
                        complete(List.of(record));
                    } else {
                        record.timer = timer.schedule(() -> bury(record, to), DEAD_LETTER_RETRY_MILLIS, MILLISECONDS);
                    }
                }));
    }

    private synchronized void whileWaiting(OpenRecord<T> record, Runnable action) {
        if (record.state == State.WAITING && !closed) {
            action.run();
        }
    }
}
