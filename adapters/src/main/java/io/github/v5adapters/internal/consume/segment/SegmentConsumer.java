package io.github.v5adapters.internal.consume.segment;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.apache.pulsar.client.api.SubscriptionType.Failover;

import io.github.v5adapters.internal.access.Consumers;
import io.github.v5adapters.internal.consume.input.Start;
import io.github.v5adapters.internal.consume.plan.Progress;
import io.github.v5adapters.internal.engine.Instruments;
import io.github.v5adapters.internal.id.IdFormat;
import io.github.v5adapters.internal.id.Mark;
import io.github.v5adapters.internal.id.Positions;
import io.github.v5adapters.internal.layout.SegmentInfo;
import io.github.v5adapters.internal.plumbing.Futures;
import java.io.Serial;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerEventListener;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.MessageListener;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.PulsarClientException.AlreadyClosedException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.impl.ClientCnx;
import org.apache.pulsar.client.impl.MessageImpl;
import org.apache.pulsar.client.impl.conf.ConsumerConfigurationData;
import org.apache.pulsar.common.api.proto.CommandAck;
import org.jspecify.annotations.Nullable;

/**
 * Pulsar's consumer on one segment. The consumer of the whole topic takes messages straight from its queue.
 *
 * <p>It has a listener, so that Pulsar tells it of arrivals and of the segment's end, and leaves it to {@link #confirm}
 * to count a message as consumed. Its own monitor guards its state.
 */
public final class SegmentConsumer<T> extends SegmentConsumerBase<T> {
    /** What a segment tells of itself. The calls come on any thread, and must neither block nor take the consumer's lock. */
    public interface Listener<T> {
        void messagesArrived();

        /** The segment has become done or idle, or has ceased to be done. */
        void progressed(SegmentConsumer<T> segment);

        /** The broker has told of the end of a segment that is not known to be sealed. */
        void endSignalled(SegmentConsumer<T> segment);

        /** Messages that were handed out will come again, after those that the segment's children have handed out. */
        void rewound(SegmentConsumer<T> segment);

        /** The consumer has closed, because the broker will not take it back. */
        void lost(SegmentConsumer<T> segment, Throwable cause);

        /** Fails if the segment is no longer the topic's. */
        CompletableFuture<?> confirm(SegmentInfo segment);
    }

    public final AttachSpec<T> spec;
    public final SegmentAcks acks;
    private final SegmentEnd end;

    private final Listener<T> reports;
    private final Hooks<T> hooks;
    private final boolean isSoleReceiver;
    private final ReadPosition read;
    private final boolean withholdsUndecrypted;
    private final @Nullable KeyFilter keyFilter;
    private final @Nullable Standby standby;
    private final Chunks chunks;

    private final int partition;

    /** What an interceptor has put in the place of a queued message. */
    private final Map<Message<?>, Message<T>> replaced = Collections.synchronizedMap(new IdentityHashMap<>());

    private volatile CompletableFuture<?> moving = completedFuture(true);
    private volatile @Nullable PulsarClientException lastFailure;
    private volatile boolean sealed;
    private volatile boolean believesEnd;
    private volatile boolean closed;
    private volatile boolean drained;

    /** Grows at each disconnect and seek, after which nothing that was known of the backlog holds. */
    private final AtomicLong connection = new AtomicLong();

    private long taken;
    private long takenFirst;

    private SegmentConsumer(
            AttachSpec<T> spec,
            ConsumerConfigurationData<T> conf,
            Schema<T> schema,
            Listener<T> reports,
            Hooks<T> hooks) {
        super(spec.scope(), conf, spec.partition(), spec.start(), schema, spec.createsIfMissing());
        this.spec = spec;
        this.reports = reports;
        this.hooks = hooks;
        isSoleReceiver = AttachSpec.isSoleReceiver(spec.settings(), spec.input(), spec.sharedBuckets());
        withholdsUndecrypted = spec.withholdsUndecrypted();
        keyFilter = KeyFilter.of(spec.settings(), spec.input());

        partition = spec.partition();
        standby = spec.wireType() == Failover ? new Standby(this, internalPinnedExecutor) : null;
        believesEnd = spec.input().isClassic() || spec.segment().isSealed();
        read = new ReadPosition(
                spec.start().toMark(spec.settings().conf().isResetIncludeHead()),
                spec.settings().conf().getMessageListener() != null);
        acks = new SegmentAcks(this, isSoleReceiver, spec.holdsFailures(), this::progressed);
        end = new SegmentEnd(spec.access(), this::ask);
        chunks = new Chunks(!spec.settings().isDurable());
        chunkedMessagesMap = chunks.newAssemblies();
    }

    /** Starts to subscribe. The consumer fetches nothing until it is resumed. */
    public static <T> SegmentConsumer<T> open(
            AttachSpec<T> spec, Schema<T> schema, Listener<T> reports, Hooks<T> hooks) {
        ConsumerConfigurationData<T> conf = spec.conf();
        conf.setMessageListener(new EndListener<>());
        if (conf.getDecryptFailListener() != null) {
            conf.setDecryptFailListener((consumer, message) -> {});
        }
        conf.setConsumerEventListener(spec.wireType() == Failover ? new ActivityListener() : null);
        SegmentConsumer<T> consumer =
                Instruments.named(spec.input().name(), () -> new SegmentConsumer<>(spec, conf, schema, reports, hooks));
        consumer.open();
        return consumer;
    }

    public long id() {
        return spec.segment().id();
    }

    public String topicName() {
        return spec.input().nameOf(spec.segment());
    }

    public boolean isSoleReceiver() {
        return isSoleReceiver;
    }

    boolean sawChunks() {
        return chunks.sawAny();
    }

    /** Sends the acks that Pulsar has grouped, without waiting for its timer. */
    void flushAcks() {
        Consumers.flushAcks(this);
    }

    /** Returns the id that the application sees for one of this consumer's. */
    public MessageId show(MessageId position) {
        return IdFormat.V4.of(topicName(), id(), (MessageIdAdv) position);
    }

    /** Returns the id that this consumer takes for a position. */
    public MessageIdAdv own(MessageIdAdv position) {
        return Positions.inPartition(position, partition);
    }

    /** Removes the next fetched message, if there is one. It counts as consumed once it is confirmed. */
    public synchronized @Nullable SegmentMessage<T> take(long turn) throws PulsarClientException {
        while (numMessagesInQueue() > 0) {
            Message<T> fetched = internalReceive(0, MILLISECONDS);
            if (fetched == null) {
                break;
            }
            Message<T> shown = hooks.hasInterceptors() ? replaced.remove(fetched) : null;
            MessageIdAdv position = (MessageIdAdv) fetched.getMessageId();
            if (isStale(fetched)) {
                callMessageListener(fetched);
            } else if (withholdsUndecrypted && SegmentMessage.isEncrypted(fetched)) {
                acks.withheld(position);
                callMessageListener(fetched);
                increaseAvailablePermits(
                        fetched.getEncryptionCtx().orElseThrow().getBatchSize().orElse(1) - 1);
                fetched.release();
            } else {
                read.taken(position);
                taken++;
                takenFirst += fetched.getRedeliveryCount() == 0 && !acks.wasNacked(position) ? 1 : 0;
                acks.handedOut(position, turn);
                if (read.knowsItsEnd() && isHandedOut()) {
                    progressed();
                }
                return new SegmentMessage<>(this, fetched, shown != null ? shown : fetched);
            }
        }
        expectMoreIncomingMessages();
        return null;
    }

    /** Frees a taken message's place in the queue, and starts its ack timeout. Returns false if it is to come again. */
    public boolean confirm(SegmentMessage<T> message) {
        boolean isCurrent = !isVoid(message);
        if (isCurrent && !spec.settings().isDurable()) {
            read.given(message.position());
            chunks.passed(message.position());
        }
        if (!isCurrent || conf.getAckTimeoutMillis() > 0) {
            callMessageListener(message.fetched);
        } else if (Objects.equals(((MessageImpl<T>) message.fetched).getCnx(), getClientCnx())) {
            increaseAvailablePermits(1); // all that the call above would do, at a fraction of its cost
        }
        return isCurrent;
    }

    /** As {@link #confirm}, just before the listener is called. */
    public synchronized boolean confirmToListener(SegmentMessage<T> message) {
        if (!confirm(message)) {
            return false;
        }
        read.givenToListener(message.position());
        if (read.knowsItsEnd() && isHandedOut()) {
            progressed();
        }
        return true;
    }

    public boolean isOpenFor(Hooks<?> consumer) {
        return !closed && hooks.equals(consumer);
    }

    /** Tells whether a taken message will come again, because the segment was rewound or closed since. */
    public boolean isVoid(SegmentMessage<T> message) {
        return closed || isStale(message.fetched);
    }

    /** Asks a paused consumer's broker for as many messages as its queue has room for. */
    public void fetchOnce() {
        resume();
        pause();
    }

    /** Tells how the segment stands now. An application that does not let it fetch makes it busy. */
    public synchronized Progress progress(boolean mayFetch) {
        return new Progress(
                isConnected(),
                connection.get(),
                drained,
                isHandedOut() && (isConnected() || !spec.settings().isDurable()),
                chunks.hasIncomplete(),
                acks.awaitsAcks(),
                acks.isIdle(),
                !mayFetch || numMessagesInQueue() > 0,
                taken,
                takenFirst);
    }

    /** Returns where a new consumer without a durable cursor would have to start, to go on from here. */
    public Start resumePoint() {
        Mark mark = standing();
        return mark == null ? Start.EARLIEST.at(MessageId.earliest) : Start.at(mark);
    }

    /** Returns the place behind what the application has got, or null for the beginning. The cursor must not be durable. */
    public @Nullable Mark standing() {
        MessageIdAdv firstChunk = chunks.oldestFirst(); // before the mark, as a message is forgotten once it is given
        Mark mark = read.standing();
        return mark == null || firstChunk == null
                ? mark
                : mark.notAfter(Mark.before(firstChunk).through());
    }

    /** Completes once it has subscribed, and knows where it stands. */
    public CompletableFuture<?> whenStarted() {
        return subscribeFuture()
                .thenCompose(
                        subscribed -> spec.start().isEarliest() || spec.start().toMark(false) != null
                                ? completedFuture(true)
                                : findStart());
    }

    /** A start at the end or at a time would be another place later on. */
    private CompletableFuture<Boolean> findStart() {
        return spec.settings().isDurable()
                ? completedFuture(true)
                : cursor().thenApply(cursor -> {
                    synchronized (this) {
                        read.movedTo(Mark.afterEntry(cursor));
                    }
                    return true;
                });
    }

    /** Acknowledges the chunks of a sealed segment that will never make a message. */
    public void dropTornChunks() {
        var unused = chunks.findTorn(spec.access()).thenAccept(torn -> {
            if (!torn.isEmpty()) {
                var unusedAck = acknowledgeAsync(torn);
                flushAcks();
                end.foundTornChunks();
                var unusedEnd = findEnd();
            }
        });
    }

    /**
     * Tells the other consumers that a sealed segment is released, unless it has been disconnected since that was found. One
     * that stands by tells nothing, since it would not hear of a seek that undoes it.
     */
    public synchronized void markReleased(long backlog, long onConnection) {
        if (onConnection == connection.get() && !standsBy()) {
            acks.released(backlog);
        }
    }

    public String whyDisconnected() {
        Throwable failure = lastFailure;
        return failure == null
                ? "the broker has not answered"
                : String.valueOf(spec.named(failure).getMessage());
    }

    public boolean isSealed() {
        return sealed;
    }

    /**
     * Takes the news that the layout calls the segment sealed, which it does only once the last write is stored.
     *
     * <p>While it seals a segment, the broker already tells of its end and stops reading, though writes are still on
     * their way. So only a signal that comes after one more round trip counts, and the broker is made to read again.
     */
    public void markSealed() {
        if (sealed) {
            return;
        }
        sealed = true;
        acks.sealed();
        if (believesEnd) {
            askIfDrained();
            return;
        }
        believeNextEnd();
    }

    /** Forgets that the segment was done, if this consumer stands by. The broker disconnects only the active one for a seek. */
    public void recheck() {
        if (standsBy()) {
            forgetProgress();
        }
    }

    /** It could be taking over because of a seek, so this counts as a disconnect. */
    void takesOver() {
        connection.incrementAndGet();
        forgetProgress();
        progressed();
    }

    private synchronized void forgetProgress() {
        drained = false;
        acks.endClaim();
        read.rewound();
        if (sealed) {
            believesEnd = false;
            believeNextEnd();
        }
    }

    private void believeNextEnd() {
        var unused = cursor().whenComplete((cursor, failure) -> {
            believesEnd = true;
            askIfDrained();
            if (!paused) {
                addOnePermit();
            }
        });
    }

    /** Finds the last message. Once that of a sealed segment is known, its children need not wait for acks. */
    public CompletableFuture<SegmentEnd.Last> findEnd() {
        boolean wasSealed = sealed;
        return end.find(wasSealed).thenApply(last -> {
            if (wasSealed && isSoleReceiver && last.isSettled()) {
                endsWith(last.message());
            }
            return last;
        });
    }

    private synchronized void endsWith(MessageIdAdv last) {
        read.endsWith(last);
        progressed();
    }

    /** Tells whether this consumer alone gets the segment's messages, and has come to the end of them. */
    private synchronized boolean isHandedOut() {
        return read.isAtEnd(numMessagesInQueue() > 0);
    }

    private synchronized CompletableFuture<Boolean> isUnread(SegmentEnd.Last last) {
        Boolean isAhead = last.exists() ? read.isAhead(last.message(), numMessagesInQueue() > 0) : Boolean.FALSE;
        return isAhead != null
                ? completedFuture(isAhead)
                : cursor().thenApply(acknowledged ->
                        foundUnread(Positions.compareEntries(acknowledged, last.message()) < 0));
    }

    private synchronized boolean foundUnread(boolean isUnread) {
        if (isUnread && !spec.settings().isDurable()) {
            read.foundUnread();
        }
        return isUnread;
    }

    /** Tells whether a message is stored that has not been handed out, as far as is known without the broker. */
    public synchronized boolean isKnownToHaveUnread() {
        SegmentEnd.Last last = end.known();
        return numMessagesInQueue() > 0 || (!drained && last != null && read.isKnownToBeAhead(last.message()));
    }

    public CompletableFuture<Boolean> hasUnread() {
        boolean isKnown = isKnownToHaveUnread();
        return isKnown || drained ? completedFuture(isKnown) : findEnd().thenCompose(this::isUnread);
    }

    public CompletableFuture<Boolean> isCaughtUp() {
        return findEnd()
                .thenCompose(last -> last.isSettled() ? isUnread(last) : completedFuture(true))
                .thenApply(isBehind -> !isBehind);
    }

    /** Moves the subscription to a {@link Start} with an id, or to a time. */
    public CompletableFuture<?> seekTo(Object target) {
        CompletableFuture<Void> moved = new CompletableFuture<>();
        CompletableFuture<Boolean> isHollow =
                sealed && !hasTakenAny() ? Probe.isHollow(spec.access()) : completedFuture(false);
        Futures.relay(isHollow.thenCompose(hollow -> hollow ? completedFuture(null) : move(target)), moved);
        moving = moved;
        if (closed) {
            failSeek();
        }
        return moved;
    }

    private synchronized boolean hasTakenAny() {
        return taken > 0;
    }

    /** Pulsar never ends a seek whose consumer closes before it has reconnected. */
    private void failSeek() {
        moving.completeExceptionally(new AlreadyClosedException("Consumer already closed"));
    }

    /** Pulsar is given the whole entry. The broker would not replay the rest of a batch, if it has a transaction coordinator. */
    private synchronized CompletableFuture<Void> move(Object target) {
        Start at = target instanceof Start start ? start : null;
        Mark mark = at == null ? null : at.toMark(spec.settings().conf().isResetIncludeHead());
        flushAcks(); // or a consumer that stays connected would send them after the seek
        CompletableFuture<Void> sought =
                at == null ? seekAsync((long) target) : seekAsync(mark != null ? mark.from() : requireNonNull(at.id()));
        return sought.thenCompose(done -> {
                    synchronized (this) {
                        connection.incrementAndGet();
                        recheck();
                        read.movedTo(mark);
                        acks.allLost(false);
                    }
                    return mark != null || (at != null && at.isEarliest()) ? completedFuture(true) : findStart();
                })
                .thenRun(() -> {
                    askIfDrained();
                    progressed();
                });
    }

    /** Has every unacknowledged message come again, without a word to the reports. */
    public synchronized void rewind() {
        if (!isSoleReceiver) {
            acks.handedOver();
        }
        super.redeliverUnacknowledgedMessages();
        if (spec.settings().isDurable() || acks.awaitsAcks()) {
            read.rewound();
        }
        acks.allTakenBack(isSoleReceiver);
    }

    /** Pulsar calls this for a nack or an ack timeout, if the consumer is the sole receiver. */
    @Override
    public void redeliverUnacknowledgedMessages() {
        rewind();
        reports.rewound(this);
    }

    /** Pulsar calls this for nacks and ack timeouts, and for an entry that arrives after its last redelivery. */
    @Override
    public void redeliverUnacknowledgedMessages(Set<MessageId> positions) {
        Set<MessageId> again = new HashSet<>();
        for (MessageId position : positions) {
            // Taken out first, as Pulsar would write dead letters that name the segment, and only to a classic topic.
            var candidates = getPossibleSendToDeadLetterTopicMessages();
            List<MessageImpl<T>> messages =
                    candidates == null ? null : candidates.remove(own(Positions.withoutBatch((MessageIdAdv) position)));
            if (messages == null || messages.isEmpty() || !hooks.isDead(messages.get(0))) {
                again.add(position);
            } else {
                messages.forEach(message -> acks.withheld((MessageIdAdv) message.getMessageId()));
                hooks.publishDead(
                        messages.stream()
                                .map(message -> new SegmentMessage<>(this, message, message))
                                .toList(),
                        () -> redeliver(Set.of(position)));
            }
        }
        redeliver(again);
    }

    public void redeliver(Set<MessageId> positions) {
        if (!isSoleReceiver) {
            acks.takenBack(positions);
        }
        super.redeliverUnacknowledgedMessages(positions);
    }

    /** The broker would forget an ack that is still on its way to a transaction's coordinator, so this waits for those. */
    @Override
    public synchronized CompletableFuture<Void> closeAsync() {
        closed = true;
        acks.endClaim();
        failSeek();
        return acks.whenTransactionsHaveThem().thenCompose(settled -> super.closeAsync());
    }

    @Override
    CompletableFuture<?> mayReconnect() {
        return reports.confirm(spec.segment()).thenRun(() -> {
            if (!moving.isDone()) {
                Consumers.dropBatchAcks(this);
            }
        });
    }

    @Override
    public boolean connectionFailed(PulsarClientException failure) {
        lastFailure = failure;
        if (subscribeFuture.isDone() && Probe.meansHollow(failure)) {
            closeWhenReceivedUnrecoverableError(failure, null);
            return false;
        }
        return super.connectionFailed(failure);
    }

    @Override
    void subscribeAnswered() {
        lastFailure = null;
        askIfDrained();
        progressed();
    }

    @Override
    protected void consumerIsReconnectedToBroker(ClientCnx cnx, int currentQueueSize) {
        super.consumerIsReconnectedToBroker(cnx, currentQueueSize);
        if (!subscribeFuture.isDone()) {
            return;
        }
        boolean repeats = spec.settings().isDurable() && !acks.isIdle();
        if (spec.settings().isDurable()) {
            read.rewound();
            // A broker that was killed comes back with an older cursor. Pulsar would drop what it then sends again as
            // already acknowledged, and leave that to the next cumulative ack, which a sealed segment never gets.
            Consumers.forgetAcks(this);
        }
        acks.allLost(isSoleReceiver);
        if (repeats) {
            reports.rewound(this);
        }
    }

    /** A disconnect may be the seek of another consumer, so nothing that was known holds. */
    @Override
    protected boolean changeToConnecting() {
        boolean hasChanged = super.changeToConnecting();
        if (isConstructed()) {
            if (standby != null && !internalPinnedExecutor.isShutdown()) {
                standby.disconnected();
            }
            drained = false;
            connection.incrementAndGet();
            acks.endClaim();
            if (spec.settings().isDurable()) {
                synchronized (this) {
                    read.movedTo(null);
                }
            }
            progressed();
        }
        return hasChanged;
    }

    @Override
    protected void closeWhenReceivedUnrecoverableError(Throwable failure, @Nullable ClientCnx cnx) {
        super.closeWhenReceivedUnrecoverableError(failure, cnx);
        if (isConstructed()) {
            reports.lost(this, failure);
        }
    }

    /** Pulsar has just posted the arrivals to this executor, so they are in the queue by the time that the task runs. */
    @Override
    protected void tryTriggerListener() {
        internalPinnedExecutor.execute(reports::messagesArrived);
    }

    @Override
    protected Message<T> onArrival(Message<T> fetched) {
        if (hooks.hasInterceptors()
                && !standsBy()
                && isInKeyRanges(fetched)
                && !read.isBeforeStart((MessageIdAdv) fetched.getMessageId())) {
            Message<T> arrived = new SegmentMessage<>(this, fetched, fetched);
            Message<T> shown = hooks.interceptArrival(arrived);
            if (!arrived.equals(shown)) {
                replaced.put(fetched, shown);
            }
        }
        return fetched;
    }

    @Override
    protected boolean canEnqueueMessage(Message<T> fetched) {
        if (standby != null && !standby.isActive()) {
            standby.dropped();
        } else if (read.isBeforeStart((MessageIdAdv) fetched.getMessageId())) {
            var unused = acknowledgeAsync(fetched);
            if (spec.settings().isDurable()) {
                flushAcks(); // so that it cannot outlast another consumer's seek
            }
            increaseAvailablePermits(1);
        } else if (isInKeyRanges(fetched)) {
            return true;
        } else {
            read.leftOut((MessageIdAdv) fetched.getMessageId());
            var unused = acknowledgeAsync(fetched);
            increaseAvailablePermits(1);
            if (sealed) {
                progressed();
            }
        }
        fetched.release();
        return false;
    }

    @Override
    protected void discardIncomingMessage(Message<?> message) {
        if (isConstructed()) {
            replaced.remove(message);
        }
        super.discardIncomingMessage(message);
    }

    @Override
    protected void onNegativeAcksSend(Set<MessageId> positions) {
        hooks.interceptNacks(positions.stream().map(this::show).collect(Collectors.toSet()));
    }

    @Override
    protected void onAckTimeoutSend(Set<MessageId> positions) {
        hooks.interceptTimeouts(positions.stream().map(this::show).collect(Collectors.toSet()));
    }

    private boolean standsBy() {
        return standby != null && !standby.isActive();
    }

    private void activityChanged(boolean isActive) {
        requireNonNull(standby).notice(isActive);
        if (!isActive) {
            acks.handedOver();
        }
        hooks.activityChanged(isActive, Math.toIntExact(id()));
    }

    /** The broker tells of the end only after an ack or a read. So this acknowledges what lies before the start. */
    private synchronized void askIfDrained() {
        if (!sealed || !isConnected()) {
            return;
        }
        var unused = doAcknowledge(MessageId.earliest, CommandAck.AckType.Individual, Map.of("sent-at-once", 0L), null);
    }

    private void progressed() {
        reports.progressed(this);
    }

    private boolean isInKeyRanges(Message<T> fetched) {
        return keyFilter == null || keyFilter.accepts(peekMessageKey(fetched));
    }

    private boolean isStale(Message<T> fetched) {
        long epoch = ((MessageImpl<T>) fetched).getConsumerEpoch();
        return isSoleReceiver && epoch != -1 && epoch < getConsumerEpoch();
    }

    private static final class EndListener<T> implements MessageListener<T> {
        @Serial
        private static final long serialVersionUID = 1;

        @Override
        public void received(Consumer<T> consumer, Message<T> message) {}

        @Override
        public void reachedEndOfTopic(Consumer<T> consumer) {
            SegmentConsumer<T> segment = (SegmentConsumer<T>) consumer;
            if (segment.believesEnd) {
                segment.drained = true;
                segment.progressed();
            } else {
                segment.reports.endSignalled(segment);
            }
        }
    }

    private static final class ActivityListener implements ConsumerEventListener {
        @Serial
        private static final long serialVersionUID = 1;

        @Override
        public void becameActive(Consumer<?> consumer, int partition) {
            ((SegmentConsumer<?>) consumer).activityChanged(true);
        }

        @Override
        public void becameInactive(Consumer<?> consumer, int partition) {
            ((SegmentConsumer<?>) consumer).activityChanged(false);
        }
    }
}
