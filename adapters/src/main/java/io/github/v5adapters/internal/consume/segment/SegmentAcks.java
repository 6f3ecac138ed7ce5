package io.github.v5adapters.internal.consume.segment;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.v5adapters.internal.consume.acks.HandOutLog;
import io.github.v5adapters.internal.consume.acks.Nacks;
import io.github.v5adapters.internal.consume.acks.OpenMessages;
import io.github.v5adapters.internal.plumbing.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.PulsarClientException.InvalidMessageException;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.client.impl.MessageImpl;
import org.apache.pulsar.client.impl.transaction.TransactionImpl;
import org.apache.pulsar.common.util.FutureUtil;
import org.jspecify.annotations.Nullable;

/** The acks of one segment's consumer, and what they leave open. Any thread may call it. */
public final class SegmentAcks {
    /** Its monitor guards the fields below. */
    private final SegmentConsumer<?> consumer;

    private final boolean isSoleReceiver;
    private final boolean holdsFailures;
    private final Runnable onIdle;
    private final OpenMessages open = new OpenMessages(OpenMessages.MAX_ENTRIES);
    private final Nacks nacks = new Nacks();

    /** Null unless the children of the segment wait for its first deliveries. */
    private final @Nullable Claim claim;

    private final Set<CompletableFuture<?>> onTheirWay = ConcurrentHashMap.newKeySet();

    private volatile @Nullable TransactionImpl lastTransaction;
    private volatile boolean reportsIdle;
    private volatile boolean hasNacks;

    SegmentAcks(SegmentConsumer<?> consumer, boolean isSoleReceiver, boolean holdsFailures, Runnable onIdle) {
        this.consumer = consumer;
        this.isSoleReceiver = isSoleReceiver;
        this.holdsFailures = holdsFailures;
        this.onIdle = onIdle;
        claim = consumer.spec.isReleasable() ? new Claim(consumer.spec.access()) : null;
    }

    public CompletableFuture<Void> acknowledge(MessageIdAdv position, @Nullable TransactionImpl transaction) {
        return acknowledgeOwn(own(position), transaction);
    }

    /** Takes the very id that the segment's consumer gave a message. */
    public CompletableFuture<Void> acknowledgeOwn(MessageIdAdv own, @Nullable TransactionImpl transaction) {
        if (hasNacks) {
            changeNacks(() -> nacks.acknowledged(own));
        }
        CompletableFuture<Void> ack = track(consumer.acknowledgeAsync(own, transaction), transaction);
        synchronized (consumer) {
            open.acknowledged(own);
        }
        reportIfIdle();
        return ack;
    }

    public CompletableFuture<Void> acknowledge(List<MessageIdAdv> positions, @Nullable TransactionImpl transaction) {
        List<MessageIdAdv> own = positions.stream().map(this::own).toList();
        CompletableFuture<Void> ack = sendEach(new ArrayList<>(own), transaction);
        update(() -> own.forEach(open::acknowledged));
        if (consumer.isSealed()) {
            consumer.flushAcks(); // so that a stop cannot keep these, and let later acks of its children through
        }
        return ack;
    }

    public boolean isLatestDelivery(MessageIdAdv position) {
        synchronized (consumer) {
            return open.isLatestDelivery(position);
        }
    }

    /** Acknowledges a message that the application has named in a cumulative ack, and what came before it here. */
    public CompletableFuture<Void> acknowledgeThrough(
            MessageIdAdv position, HandOutLog.@Nullable Prefix prefix, @Nullable TransactionImpl transaction) {
        MessageIdAdv own = own(position);
        return underMonitor(() -> {
            open.acknowledged(own); // even if it is held
            if (isSoleReceiver) {
                return sendThrough(own, List.of(own), transaction);
            }
            List<MessageId> each = prefix == null ? new ArrayList<>() : open.remove(prefix);
            each.add(own);
            return sendEach(each, transaction);
        });
    }

    /** Acknowledges what came before a message of another segment, unless it has been taken back since. */
    public CompletableFuture<Void> acknowledge(HandOutLog.Prefix prefix, @Nullable TransactionImpl transaction) {
        return underMonitor(() -> {
            if (!open.awaitsAcks() || !open.reachesBackTo(prefix.lastTurn())) {
                return completedFuture(null);
            }
            return isSoleReceiver
                    ? sendThrough(prefix.last(), List.of(), transaction)
                    : sendEach(open.remove(prefix), transaction);
        });
    }

    /** Takes the message as well where there is one, since a backoff needs its redelivery count. */
    public void negativeAcknowledge(MessageIdAdv position, @Nullable Message<?> fetched) {
        MessageIdAdv own = consumer.own(position);
        update(() -> {
            boolean isOpen = open.isOpen(own);
            if (claim != null && isOpen) {
                hasNacks = true;
                changeNacks(() -> nacks.nacked(open.asDelivered(own), chunksOf(fetched)));
            }
            if ((holdsFailures || !isSoleReceiver) && isOpen) {
                open.hold(own);
            }
        });
        if (fetched != null) {
            consumer.negativeAcknowledge(fetched);
        } else {
            consumer.negativeAcknowledge(own);
        }
    }

    /** The caller holds the consumer's monitor. */
    void handedOut(MessageIdAdv position, long turn) {
        open.handedOut(position, turn);
        if (hasNacks) {
            changeNacks(() -> nacks.handedOut(position));
        }
    }

    /** The broker counts redeliveries only on shared subscriptions. The caller holds the consumer's monitor. */
    boolean wasNacked(MessageIdAdv position) {
        return hasNacks && nacks.hasEntryOf(position);
    }

    /** Notes a message that has arrived, and that the application will not see. */
    void withheld(MessageIdAdv position) {
        update(() -> open.hold(position));
    }

    void takenBack(Set<MessageId> positions) {
        update(() -> positions.forEach(position -> open.takenBack((MessageIdAdv) position)));
        changeNacks(() -> positions.forEach(position -> nacks.takenBack((MessageIdAdv) position)));
    }

    void allTakenBack(boolean comeHereAgain) {
        update(() -> open.allTakenBack(comeHereAgain && holdsFailures));
        changeNacks(nacks::allTakenBack);
    }

    /** As {@link #allTakenBack}, after a reconnect or a seek, when the cursor may be anywhere. */
    void allLost(boolean comeHereAgain) {
        allTakenBack(comeHereAgain);
        handedOver();
        endClaim();
    }

    /** Another consumer may get the messages that were nacked here. */
    void handedOver() {
        changeNacks(nacks::clear);
    }

    void sealed() {
        changeNacks(() -> {});
    }

    /** The caller holds the consumer's monitor. */
    void released(long backlog) {
        requireNonNull(claim).set(Claim.Kind.RELEASED, backlog, consumer.getClientCnx());
    }

    void endClaim() {
        synchronized (consumer) {
            if (claim != null) {
                claim.end();
            }
        }
    }

    public boolean awaitsAcks() {
        synchronized (consumer) {
            return open.awaitsAcks();
        }
    }

    /** Tells whether a new subscribe would repeat no message, and cut no nack's delay short. */
    boolean isIdle() {
        TransactionImpl transaction = lastTransaction;
        synchronized (consumer) {
            return open.isEmpty()
                    && (transaction == null
                            || (transaction.getState() != Transaction.State.OPEN
                                    && transaction.getState() != Transaction.State.COMMITTING));
        }
    }

    /** From now on, reports when the application has acknowledged all. */
    public void reportWhenAcknowledged() {
        reportsIdle = true;
    }

    /** Completes once each ack in a transaction has been answered. */
    CompletableFuture<?> whenTransactionsHaveThem() {
        return Futures.settled(onTheirWay);
    }

    /** Pulsar would take an id that lacks the size of its batch, as a sent one does, for the whole batch. */
    private MessageIdAdv own(MessageIdAdv position) {
        MessageIdAdv own;
        synchronized (consumer) {
            own = open.asDelivered(consumer.own(position));
        }
        if (own.getBatchIndex() >= 0 && own.getBatchSize() <= 0) {
            throw new CompletionException(new InvalidMessageException("The id " + consumer.show(own) + " of '"
                    + consumer.topicName() + "' does not give the size of its batch: receive the message first, or"
                    + " acknowledge the id that a consumer got."));
        }
        return own;
    }

    /** Sends under the monitor, or the segment could be found idle and closed before it has the ack. */
    private CompletableFuture<Void> underMonitor(Supplier<CompletableFuture<Void>> send) {
        CompletableFuture<Void> ack;
        synchronized (consumer) {
            ack = send.get();
        }
        reportIfIdle();
        return ack;
    }

    /**
     * Acknowledges up to a position. It does so message by message where a cumulative ack would cover a held message,
     * or could cover the first chunks of a message that comes later.
     */
    private CompletableFuture<Void> sendThrough(
            MessageIdAdv last, List<MessageId> named, @Nullable TransactionImpl transaction) {
        if (!consumer.sawChunks() && !(holdsFailures && open.holdsAnyThrough(last))) {
            changeNacks(() -> nacks.acknowledgedThrough(last));
            open.removeThrough(last, null);
            return track(consumer.acknowledgeCumulativeAsync(last, transaction), transaction);
        }
        MessageIdAdv forgotten = open.forgottenThrough(last);
        List<MessageId> each = new ArrayList<>(named);
        changeNacks(() -> nacks.acknowledgedThrough(last));
        open.removeThrough(last, each);
        return CompletableFuture.allOf(
                forgotten == null
                        ? completedFuture(null)
                        : track(consumer.acknowledgeCumulativeAsync(forgotten, transaction), transaction),
                sendEach(each, transaction));
    }

    /** In a transaction, Pulsar's list ack leaves out all chunks of a message but the last. */
    private CompletableFuture<Void> sendEach(List<MessageId> positions, @Nullable TransactionImpl transaction) {
        changeNacks(() -> positions.forEach(position -> nacks.acknowledged((MessageIdAdv) position)));
        return positions.isEmpty()
                ? completedFuture(null)
                : track(
                        transaction != null && consumer.sawChunks()
                                ? FutureUtil.waitForAll(positions.stream()
                                        .map(position -> consumer.acknowledgeAsync(position, transaction))
                                        .toList())
                                : consumer.acknowledgeAsync(positions, transaction),
                        transaction);
    }

    @SuppressWarnings("UndefinedEquals") // a future equals itself alone
    private CompletableFuture<Void> track(CompletableFuture<Void> ack, @Nullable TransactionImpl transaction) {
        if (transaction != null) {
            lastTransaction = transaction;
            onTheirWay.add(ack);
            var unused = ack.whenComplete((done, failure) -> onTheirWay.remove(ack));
        }
        return ack;
    }

    /** A claim must be lowered before the broker hears of the ack or the redelivery that ends it. */
    private void changeNacks(Runnable change) {
        if (hasNacks) {
            synchronized (consumer) {
                change.run();
                if (consumer.isSealed() && consumer.isConnected()) {
                    requireNonNull(claim).set(Claim.Kind.FAILED, nacks.failed(), consumer.getClientCnx());
                }
            }
        }
    }

    private static int chunksOf(@Nullable Message<?> fetched) {
        return fetched instanceof MessageImpl<?> message
                        && message.getMessageBuilder().hasNumChunksFromMsg()
                ? message.getMessageBuilder().getNumChunksFromMsg()
                : 1;
    }

    private void update(Runnable change) {
        synchronized (consumer) {
            change.run();
        }
        reportIfIdle();
    }

    private void reportIfIdle() {
        if (reportsIdle && !awaitsAcks()) {
            onIdle.run();
        }
    }
}
