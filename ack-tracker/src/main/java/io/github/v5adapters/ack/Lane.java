package io.github.v5adapters.ack;

import static io.github.v5adapters.ack.Entry.BARRED;
import static io.github.v5adapters.ack.Entry.DONE;
import static io.github.v5adapters.ack.Entry.FRONT;
import static io.github.v5adapters.ack.Entry.PENDING;
import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The records that one cumulative ack covers, and the right to ack them.
 *
 * <p>A lane is a linked list in track order. It ends in a blank entry, which the next record fills, so the acking side
 * always has an entry to go on to and never races with the tracking side for the end of the list.
 *
 * <p>An entry starts as PENDING and ends as DONE or BARRED (failed, or cut off by close). Completing it is one
 * compare-and-set. There is a single <i>right to ack</i>, which is what keeps acks in order and apart with no lock:
 *
 * <ul>
 *   <li>At rest it lies in the first entry, whose state is then FRONT.
 *   <li>Whoever takes FRONT to DONE holds it: they unlink the run of DONE entries, ack the last id, and only then hand
 *       the right on by taking the next entry from PENDING to FRONT. If that entry is DONE by then, they go again.
 *   <li>With an executor the holder <i>parks</i> it instead, and the executor's task or {@code close} claims it.
 *   <li>It is destroyed when it meets a BARRED entry or the ack throws. The lane has then <i>stopped</i> for good.
 * </ul>
 */
@SuppressWarnings("ReferenceEquality") // Entries and threads are compared by identity.
final class Lane<K> extends LaneTail<K> {
    private static final VarHandle HEAD = Handles.field(MethodHandles.lookup(), "head", Entry.class);
    private static final long NOBODY = 0;

    private final StreamAckTracker<K> tracker;
    private final Consumer<K> ack;
    private final @Nullable Executor executor;
    private final Capacity.Releases releases;
    private final boolean permanent;
    private final long firstStamp;

    /** The lane's key while the tracker lists it. It needs the tracker's lock. */
    @Nullable
    Object key;

    /** The first entry that is not unlinked. Only the holder of the right writes it. */
    private volatile Entry<K> head;

    /** Every entry before this one has an outcome, so {@link #completeThrough} need not visit it again. */
    private volatile @Nullable Entry<K> resumeAt;

    /** The id of the thread that is inside the ack. A thread only ever asks whether that is itself. */
    private long acker = NOBODY;

    // Written under this lane's monitor, on which close waits.
    private boolean parked;
    private volatile boolean stopped;

    // The stamp of the entry that a stall was last reported for, and since when it has waited. Under the monitor.
    private long stalledStamp;
    private long stalledSince;

    /** Creates a lane for records from the given stamp on. A permanent lane is not retired when it runs empty. */
    Lane(StreamAckTracker<K> tracker, long firstStamp, boolean permanent) {
        this.tracker = tracker;
        this.firstStamp = firstStamp;
        this.permanent = permanent;
        ack = tracker.ack;
        executor = tracker.executor;
        releases = tracker.releases;
        Entry<K> blank = new Entry<>(this);
        blank.promote();
        tail = blank;
        head = blank;
    }

    StreamAckTracker<K> tracker() {
        return tracker;
    }

    long firstStamp() {
        return firstStamp;
    }

    /** Adds a record. It needs the tracker's lock. */
    Entry<K> append(K id, long stamp) {
        Entry<K> entry = requireNonNull(tail);
        Entry<K> blank = new Entry<>(this);
        entry.fill(id, stamp, blank);
        tail = blank;
        return entry;
    }

    /** Completes every record up to the stamp, with one ack for them all. */
    void completeThrough(long stamp) {
        boolean holdsRight = false;
        Entry<K> entry = resumeAt;
        if (entry == null) {
            entry = head;
        }
        while (entry.next() != null && entry.stamp() <= stamp) {
            holdsRight |= entry.settle(DONE) == FRONT;
            entry = after(entry);
        }
        resumeAt = entry;
        if (holdsRight) {
            advance();
        }
    }

    /** Keeps acks from ever reaching the entry. Returns false if it has an outcome already. */
    boolean bar(Entry<K> entry) {
        int before = entry.settle(BARRED);
        if (before == FRONT) {
            stop();
        }
        return before == FRONT || before == PENDING;
    }

    /** Acks the finished prefix, or has the executor do so. The caller holds the right, and gives it up. */
    void advance() {
        if (executor == null) {
            ackHere();
        } else {
            ackOn(executor);
        }
    }

    /** Fixes the point at which acks end: after the prefix that has finished by now. Nothing may be tracked after. */
    void seal() {
        if (acker == Thread.currentThread().getId()) {
            // Called from inside our own ack: a further one could only nest in it, or follow the close.
            stop();
        }
        Entry<K> entry;
        do {
            entry = firstUnfinished();
        } while (!bar(entry) && entry.isDone());
    }

    /** Returns once a sealed lane has made its last ack. It makes that ack itself if the executor has yet to. */
    void finish() {
        while (awaitParkedOrStopped()) {
            ackHere();
        }
    }

    /** Returns the record that holds this lane back, if there is one. */
    Optional<Stall<K>> stall(long now) {
        Entry<K> entry = firstUnfinished();
        K id = entry.next() == null ? null : entry.id();
        if (id == null) {
            return Optional.empty();
        }
        return Optional.of(new Stall<>(id, Duration.ofNanos(Math.max(0, now - trackedBy(entry)))));
    }

    private void ackHere() {
        boolean more;
        do {
            more = ackRun();
        } while (more);
    }

    private void ackOn(Executor executor) {
        Turn turn;
        do {
            turn = new Turn(executor);
            park();
            try {
                executor.execute(turn);
            } catch (RuntimeException | Error e) {
                // The right stays parked, so close still hands the prefix over.
                tracker.failUnlessClosed(e);
            } finally {
                turn.submitter = null;
            }
        } while (turn.submitAgain);
    }

    /** Acks the run of DONE entries at the head. Returns whether the caller still holds the right, for another run. */
    private boolean ackRun() {
        Entry<K> entry = head;
        K last;
        int records = 0;
        do {
            last = entry.id();
            entry = entry.unlink();
            records++;
        } while (entry.isDone());
        HEAD.setRelease(this, entry);
        releases.add(records);
        return callAck(requireNonNull(last)) && !handOn(entry);
    }

    /** Returns whether the lane may go on. */
    private boolean callAck(K id) {
        acker = Thread.currentThread().getId();
        try {
            ack.accept(id);
        } catch (Throwable t) {
            stop();
            tracker.fail(t);
        } finally {
            acker = NOBODY;
        }
        return !stopped;
    }

    /** Gives up the right at the new head. Returns false if that has finished meanwhile, so the caller must keep it. */
    private boolean handOn(Entry<K> entry) {
        int before = entry.promote();
        if (before == BARRED) {
            stop();
        } else if (before == PENDING && !permanent && entry.next() == null) {
            tracker.retire(this, entry);
        }
        return before != DONE;
    }

    private Entry<K> firstUnfinished() {
        Entry<K> entry = head;
        while (entry.isDone()) {
            entry = after(entry);
        }
        return entry;
    }

    /** Steps on from a filled entry, for a walker that does not hold the right and so may be overtaken. */
    private Entry<K> after(Entry<K> entry) {
        Entry<K> next = requireNonNull(entry.next());
        return next == entry ? head : next;
    }

    /** Returns a time by which the entry had been tracked: its own, a successor's, or when this was first asked. */
    private synchronized long trackedBy(Entry<K> stalled) {
        if (stalledStamp != stalled.stamp()) {
            Entry<K> entry = stalled;
            while (entry.next() != null && !Stamps.isTimed(entry.stamp())) {
                entry = after(entry);
            }
            stalledStamp = stalled.stamp();
            stalledSince = entry.next() != null && Stamps.isTimed(entry.stamp()) ? entry.stamp() : tracker.now();
        }
        return stalledSince;
    }

    private synchronized void park() {
        parked = true;
        notifyAll();
    }

    private synchronized boolean claim() {
        boolean claimed = parked;
        parked = false;
        return claimed;
    }

    private synchronized void stop() {
        stopped = true;
        notifyAll();
    }

    /** Returns true if it claimed the right, and false if the lane has stopped. An interrupt is kept for later. */
    private synchronized boolean awaitParkedOrStopped() {
        boolean interrupted = false;
        while (!parked && !stopped) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return claim();
    }

    /**
     * One ack on the executor. What finishes during that ack gets a turn of its own, so that it coalesces too and a
     * busy lane cannot keep the executor's thread from the others.
     */
    private final class Turn implements Runnable {
        private final Executor executor;

        /** Set during {@code execute}. If that runs the turn directly, the submitter loops in place of recursion. */
        private @Nullable Thread submitter = Thread.currentThread();

        private boolean submitAgain;

        Turn(Executor executor) {
            this.executor = executor;
        }

        @Override
        public void run() {
            if (claim() && ackRun()) {
                if (submitter == Thread.currentThread()) {
                    submitAgain = true;
                } else {
                    ackOn(executor);
                }
            }
        }
    }
}
