package io.github.v5adapters.internal.simulation;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** A subscription on one segment, as the broker has it. */
final class Cursor {
    /** What the broker sends a consumer. */
    interface Receiver {
        void delivered(int entry, Sent message, boolean isFirst, int epoch, int seeks);

        void ended();

        void disconnected();

        void takesOver();
    }

    /** One attached consumer. Once it is detached, the broker ignores what it sends. */
    final class Attachment {
        private final Receiver receiver;
        private final Executor wire;
        private final BitSet has = new BitSet();
        private int permits;
        private int epoch;

        private Attachment(Receiver receiver, Executor wire, int epoch) {
            this.receiver = receiver;
            this.wire = wire;
            this.epoch = epoch;
        }

        void flow(int more) {
            permits += more;
            dispatch();
        }

        void acknowledge(int from, int through) {
            if (!attachments.contains(this)) {
                return;
            }
            for (int entry = acknowledged.nextClearBit(from);
                    entry <= Math.min(through, segment.log.size() - 1); // or it is of a topic that was deleted
                    entry = acknowledged.nextClearBit(entry)) {
                broker.invariants.acknowledged(segment.log.get(entry));
                acknowledged.set(entry);
            }
            dispatch();
            askIfDrained();
        }

        void askIfDrained() {
            if (isDrained()) {
                attachments.forEach(each -> each.wire.execute(each.receiver::ended));
                broker.drained();
            }
        }

        void redeliver(int entry) {
            if (has.get(entry) && attachments.contains(this)) {
                has.clear(entry);
                read.clear(entry);
                dispatch();
            }
        }

        /** Only the active consumer can rewind. */
        void rewind(int nextEpoch) {
            epoch = nextEpoch;
            if (attachments.indexOf(this) == 0) {
                read.clear();
                dispatch();
            }
        }

        boolean seekToEarliest() {
            boolean isAttached = attachments.contains(this);
            if (isAttached) {
                Cursor.this.seekToEarliest();
            }
            return isAttached;
        }

        boolean standsBy() {
            return !isShared && attachments.indexOf(this) > 0;
        }

        void detach() {
            if (attachments.indexOf(this) == 0 && !isShared) {
                read.clear();
                attachments.stream().skip(1).limit(1).forEach(next -> next.wire.execute(next.receiver::takesOver));
            }
            if (attachments.remove(this)) {
                read.andNot(isShared ? has : new BitSet());
                dispatch();
            }
        }

        void disconnect() {
            if (attachments.contains(this)) {
                detach();
                wire.execute(receiver::disconnected);
            }
        }
    }

    final BrokerModel.Segment segment;
    final List<Attachment> attachments = new ArrayList<>();
    int seeks;

    /** What the consumers claim of their failed entries, and the backlogs at which they found the segment released. */
    final Map<Receiver, Integer> failed = new LinkedHashMap<>();

    final Map<Receiver, Long> released = new LinkedHashMap<>();

    private final BrokerModel broker;
    private final boolean isShared;
    private final boolean isKeyShared;
    private final BitSet acknowledged = new BitSet();
    private final BitSet read = new BitSet();
    private final BitSet everRead = new BitSet();

    Cursor(BrokerModel broker, BrokerModel.Segment segment, History history, int firstEntry) {
        this.broker = broker;
        this.segment = segment;
        isShared = !history.hasSoleReceivers();
        isKeyShared = history.mode() == History.Mode.KEY_SHARED;
        acknowledged.set(0, firstEntry);
    }

    /** The first consumer rewinds the cursor. */
    Attachment attach(Receiver receiver, Executor wire, int epoch) {
        if (attachments.isEmpty()) {
            read.clear();
        }
        Attachment attachment = new Attachment(receiver, wire, epoch);
        attachments.add(attachment);
        return attachment;
    }

    boolean isDrained() {
        return segment.info.isSealed() && isCaughtUp();
    }

    boolean isCaughtUp() {
        return acknowledged.nextClearBit(0) >= segment.log.size();
    }

    /** Counts the unacknowledged entries of a kind. */
    long backlog(Predicate<Sent> which) {
        return IntStream.range(0, segment.log.size())
                .filter(entry -> !acknowledged.get(entry) && which.test(segment.log.get(entry)))
                .count();
    }

    /** The read position passes the last entries without their being sent. */
    void skipTail() {
        read.set(0, segment.log.size());
    }

    /** Disconnects the consumers, but for those that stand by. */
    void seekToEarliest() {
        seeks++;
        broker.invariants.rewound(segment.log);
        acknowledged.clear();
        if (isShared || attachments.isEmpty()) {
            disconnectAll();
        } else {
            attachments.get(0).disconnect();
        }
    }

    void disconnectAll() {
        List<Attachment> all = List.copyOf(attachments);
        attachments.clear();
        all.forEach(each -> each.wire.execute(each.receiver::disconnected));
    }

    void dispatch() {
        BitSet waitingKeys = new BitSet();
        for (int entry = read.nextClearBit(0); entry < segment.log.size(); entry = read.nextClearBit(entry + 1)) {
            Sent message = segment.log.get(entry);
            if (acknowledged.get(entry) || message.fate == Sent.Fate.DELAYED || waitingKeys.get(message.key)) {
                continue;
            }
            Attachment to = attachments.stream()
                    .limit(isShared ? Integer.MAX_VALUE : 1)
                    .filter(each -> each.permits > 0 && (!isKeyShared || mayTake(each, message.key)))
                    .findFirst()
                    .orElse(null);
            if (to == null) {
                waitingKeys.set(message.key);
                continue;
            }
            int sent = entry;
            int epoch = to.epoch;
            boolean isFirst = !everRead.get(entry);
            to.permits--;
            to.has.set(entry);
            read.set(entry);
            everRead.set(entry);
            int seeksSoFar = seeks;
            to.wire.execute(() -> to.receiver.delivered(sent, message, isFirst, epoch, seeksSoFar));
        }
    }

    /** Each segment deals the keys out anew, and a key stays with a consumer until that has finished with it. */
    private boolean mayTake(Attachment taker, int key) {
        return attachments.indexOf(taker) == (key + segment.info.id()) % attachments.size()
                && attachments.stream()
                        .filter(other -> !other.equals(taker))
                        .flatMapToInt(other -> other.has.stream())
                        .noneMatch(entry -> !acknowledged.get(entry) && segment.log.get(entry).key == key);
    }
}
