package io.github.v5adapters.internal.simulation;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.internal.consume.acks.Nacks;
import io.github.v5adapters.internal.consume.acks.OpenMessages;
import io.github.v5adapters.internal.consume.plan.Command.From;
import io.github.v5adapters.internal.consume.plan.Event;
import io.github.v5adapters.internal.consume.plan.Progress;
import io.github.v5adapters.internal.consume.plan.Refusal;
import io.github.v5adapters.internal.consume.plan.Survey;
import io.github.v5adapters.internal.layout.SegmentInfo;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.impl.MessageIdImpl;
import org.jspecify.annotations.Nullable;

/** Stands in for Pulsar's consumer on one segment, and keeps its open messages as {@code SegmentAcks} does. */
final class SimulatedSegment implements Cursor.Receiver {
    private static final int QUEUE_SIZE = 3;
    private static final int TAKE_OVER_MILLIS = 100;
    private static final int NACK_DELAY_MILLIS = 300;

    record Delivery(SimulatedSegment segment, MessageIdImpl id, Sent message, boolean isFirst, int epoch, int seeks) {
        boolean isAfterLastSeek() {
            return seeks == requireNonNull(segment.cursor).seeks;
        }

        int entry() {
            return (int) id.getEntryId();
        }

        /** Tells whether its consumer does not know it to have been taken back. */
        boolean isCurrent() {
            return epoch == segment.epoch && !segment.isClosed && segment.isConnected;
        }
    }

    final SegmentInfo info;
    final OpenMessages open = new OpenMessages(OpenMessages.MAX_ENTRIES);
    final Queue<Delivery> queue = new ArrayDeque<>();
    boolean reportsAcks;
    int lastTaken;

    private final SimulatedConsumer owner;
    private final History history;
    private final BrokerModel broker;
    private final Executor up;
    private final Executor down;
    private final Nacks nacks = new Nacks();
    private @Nullable Cursor cursor;
    private Cursor.@Nullable Attachment attachment;
    private long connection;
    private long disconnectedAt = Integer.MIN_VALUE;
    private boolean hasClaimedRelease;
    private List<Sent> log = List.of();
    private @Nullable Runnable afterReconnect;
    private boolean isConnected;
    private boolean isClosed;
    private boolean isSealed;
    private boolean isDrained;
    private boolean isFetching;
    private int owedPermits;
    private int epoch;
    private int end = -1;
    private long taken;
    private long takenFirst;

    SimulatedSegment(SimulatedConsumer owner, Simulation world, SegmentInfo info, int resumeAfter) {
        this.owner = owner;
        this.info = info;
        history = world.history;
        broker = world.broker;
        up = world.clock.wire();
        down = world.clock.wire();
        lastTaken = resumeAfter;
    }

    /** Gives null once it is attached, and else the refusal. */
    void attach(From from, java.util.function.Consumer<@Nullable Refusal> then) {
        up.execute(() -> {
            if (isClosed) {
                return;
            }
            BrokerModel.Segment segment = broker.find(info);
            boolean isBusy = history.mode() == History.Mode.STREAM
                    && segment != null
                    && segment.durable != null
                    && !segment.durable.attachments.isEmpty();
            Refusal refusal = segment == null ? Refusal.NOT_FOUND : isBusy ? Refusal.BUSY : broker.refusals.poll();
            if (refusal == null) {
                boolean atLatest = from == From.LATEST || (from == From.INITIAL_POSITION && owner.startsAtLatest);
                // A reader comes back at its last message, and drops that without an ack.
                cursor = history.isDurable()
                        ? broker.durableCursor(segment, atLatest)
                        : broker.newCursor(segment, Math.max(0, lastTaken));
                log = segment.log;
                attachment = cursor.attach(this, down, epoch);
            }
            down.execute(() -> {
                if (!isClosed) {
                    isConnected = refusal == null;
                    owedPermits = QUEUE_SIZE;
                    then.accept(refusal);
                }
            });
        });
    }

    void close(Runnable then) {
        isClosed = true;
        endClaim();
        up.execute(() -> {
            if (attachment != null) {
                attachment.detach();
            }
            down.execute(then);
        });
    }

    Progress progress() {
        boolean isHandedOut = end >= 0 && lastTaken >= end;
        return new Progress(
                isConnected,
                connection,
                isDrained,
                isHandedOut && (isConnected || !history.isDurable()),
                false,
                open.awaitsAcks(),
                open.isEmpty(),
                !queue.isEmpty(),
                taken,
                takenFirst);
    }

    /** Tells whether a reconnect would be news to its consumer. */
    boolean isSteady() {
        return isConnected && owner.clock.now() - disconnectedAt > 3_000;
    }

    void setFetching(boolean fetches) {
        isFetching = fetches;
        permit(0);
    }

    void markSealed() {
        isSealed = true;
        claimFailed();
        send(Cursor.Attachment::askIfDrained);
    }

    void findEnd() {
        up.execute(() -> down.execute(() -> {
            end = log.size() - 1;
            owner.progressed(this);
        }));
    }

    @Nullable
    Delivery take(long turn) {
        Delivery next = queue.poll();
        if (next != null) {
            lastTaken = next.entry();
            taken++;
            takenFirst += next.isFirst ? 1 : 0;
            open.handedOut(next.id, turn);
            nacks.handedOut(next.id);
            claimFailed();
            permit(1);
            if (lastTaken == end) {
                owner.progressed(this);
            }
        }
        return next;
    }

    void acknowledge(MessageIdAdv id) {
        nacks.acknowledged(id);
        claimFailed();
        open.acknowledged(id);
        sendAck((int) id.getEntryId(), (int) id.getEntryId());
    }

    void acknowledgeThrough(MessageIdAdv id) {
        open.removeThrough(id, null);
        sendAck(0, (int) id.getEntryId());
    }

    void negativeAcknowledge(MessageIdAdv id) {
        if (open.isOpen(id) && history.releasesSegments()) {
            nacks.nacked(id, 1);
            claimFailed();
        }
        owner.clock.after(NACK_DELAY_MILLIS, () -> {
            if (!isClosed && history.hasSoleReceivers()) {
                rewind();
                owner.progressed(this);
                owner.post(new Event.Rewound(info.id()));
            } else if (!isClosed) {
                open.takenBack(id);
                nacks.takenBack(id);
                claimFailed();
                send(broker -> broker.redeliver((int) id.getEntryId()));
            }
        });
    }

    /** Reads the claims a moment before the backlog, which is the worse order. */
    void survey(boolean findsDelayed, java.util.function.Consumer<Survey> then) {
        Cursor own = requireNonNull(cursor);
        owner.clock.wire().execute(() -> {
            long failed = own.failed.values().stream().mapToLong(count -> count).sum();
            long releasedAt = own.released.values().stream()
                    .mapToLong(backlog -> backlog)
                    .max()
                    .orElse(-1);
            owner.clock.wire().execute(() -> {
                long delayed = findsDelayed ? own.backlog(message -> message.fate == Sent.Fate.DELAYED) : 0;
                Survey survey = new Survey(own.backlog(message -> true), failed + delayed, releasedAt);
                owner.clock.wire().execute(() -> then.accept(survey));
            });
        });
    }

    void markReleased(long backlog, long onConnection) {
        if (onConnection == connection && (attachment == null || !attachment.standsBy())) {
            endClaim();
            hasClaimedRelease = true;
            Cursor own = requireNonNull(cursor);
            up.execute(() -> own.released.put(this, backlog));
        }
    }

    private void claimFailed() {
        if (isSealed && isConnected && !isClosed && !hasClaimedRelease && history.releasesSegments()) {
            int failed = nacks.failed();
            Cursor own = requireNonNull(cursor);
            up.execute(() -> own.failed.put(this, failed));
        }
    }

    private void endClaim() {
        hasClaimedRelease = false;
        Cursor own = cursor;
        if (own != null) {
            up.execute(() -> {
                own.failed.remove(this);
                own.released.remove(this);
            });
        }
    }

    void rewind() {
        int next = ++epoch;
        send(broker -> broker.rewind(next));
        nacks.allTakenBack();
        claimFailed();
        permit(queue.size());
        queue.clear();
        lastTaken = history.isDurable() ? -1 : lastTaken;
        open.allTakenBack(false);
    }

    void seekToEarliest(java.util.function.Consumer<Boolean> then) {
        Cursor.Attachment now = attachment;
        afterReconnect = () -> then.accept(true);
        up.execute(() -> {
            boolean standsBy = now != null && now.standsBy();
            if (now == null || !now.seekToEarliest()) {
                afterReconnect = null;
                down.execute(() -> then.accept(false));
            } else if (standsBy) {
                afterReconnect = null;
                down.execute(() -> {
                    takesOver();
                    then.accept(true);
                });
            }
        });
    }

    @Override
    public void delivered(int entry, Sent message, boolean isFirst, int sentInEpoch, int seeks) {
        if ((history.hasSoleReceivers() && sentInEpoch != epoch) || (!history.isDurable() && entry <= lastTaken)) {
            permit(1);
        } else if (!isClosed) {
            queue.add(new Delivery(this, new MessageIdImpl(1, entry, (int) info.id()), message, isFirst, epoch, seeks));
            owner.messagesArrived();
        }
    }

    @Override
    public void ended() {
        isDrained = isSealed;
        if (isSealed) {
            owner.progressed(this);
        } else if (!isClosed) {
            owner.post(new Event.EndSignalled(info.id()));
        }
    }

    @Override
    public void disconnected() {
        isConnected = false;
        isDrained = false;
        connection++;
        disconnectedAt = owner.clock.now();
        endClaim();
        owner.progressed(this);
        reconnect();
    }

    @Override
    public void takesOver() {
        if (!isClosed) {
            connection++;
            disconnectedAt = owner.clock.now();
            forgetProgress();
            owner.progressed(this);
            int dropping = ++epoch; // as in Standby, what comes before the rewind is dropped
            owner.clock.after(TAKE_OVER_MILLIS, () -> {
                if (!isClosed && epoch == dropping) {
                    rewind();
                }
            });
        }
    }

    void recheck() {
        if (attachment != null && attachment.standsBy()) {
            forgetProgress();
        }
    }

    private void forgetProgress() {
        isDrained = false;
        lastTaken = -1;
        endClaim();
        if (isSealed) {
            send(Cursor.Attachment::askIfDrained);
        }
    }

    private void reconnect() {
        owner.clock.after(
                100,
                () -> owner.confirmReconnect(info, isListed -> {
                    queue.clear();
                    epoch++;
                    if (isListed) {
                        attach(From.EARLIEST, this::reconnected);
                    } else {
                        reconnected(Refusal.NOT_FOUND);
                    }
                }));
    }

    private void reconnected(@Nullable Refusal refusal) {
        if (isClosed) {
            return;
        }
        if (refusal != null && refusal != Refusal.NOT_FOUND) {
            reconnect();
            return;
        }
        boolean repeats = history.isDurable() && !open.isEmpty();
        nacks.clear();
        open.allTakenBack(false);
        lastTaken = history.isDurable() ? -1 : lastTaken;
        if (refusal != null) {
            isClosed = true;
            owner.lost(this);
        } else {
            permit(0);
            if (isSealed) {
                markSealed();
            }
            owner.progressed(this);
            if (repeats) {
                owner.post(new Event.Rewound(info.id()));
            }
        }
        Runnable due = afterReconnect;
        afterReconnect = null;
        if (due != null) {
            due.run();
        }
    }

    private void sendAck(int from, int through) {
        send(broker -> broker.acknowledge(from, through));
        if (reportsAcks && !open.awaitsAcks()) {
            owner.progressed(this);
        }
    }

    private void permit(int more) {
        owedPermits += more;
        if (isFetching && isConnected && owedPermits > 0) {
            int permits = owedPermits;
            owedPermits = 0;
            send(broker -> broker.flow(permits));
        }
    }

    /** What follows a subscribe on the wire finds its consumer attached, even if the answer has not come back. */
    private void send(java.util.function.Consumer<Cursor.Attachment> command) {
        up.execute(() -> {
            if (attachment != null) {
                command.accept(attachment);
            }
        });
    }
}
