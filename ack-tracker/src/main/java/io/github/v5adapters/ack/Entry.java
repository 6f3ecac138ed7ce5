package io.github.v5adapters.ack;

import static java.util.Objects.requireNonNull;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** One record in the list of a {@link Lane}, which explains the states. It takes 40 bytes; add no field lightly. */
final class Entry<K> implements Receipt {
    static final int PENDING = 0;
    static final int FRONT = 1;
    static final int DONE = 2;
    static final int BARRED = 3;

    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);
    private static final VarHandle NEXT = Handles.field(MethodHandles.lookup(), "next", Entry.class);

    private final Lane<K> lane;
    private volatile int state;

    /** Null while this entry is blank, and this entry itself once it is unlinked. Publishes the id and the stamp. */
    private volatile @Nullable Entry<K> next;

    private @Nullable K id;
    private long stamp;

    Entry(Lane<K> lane) {
        this.lane = lane;
    }

    @Override
    public void complete() {
        if (settle(DONE) == FRONT) {
            lane.advance();
        }
    }

    @Override
    public void completeThrough() {
        lane.tracker().completeThrough(stamp);
    }

    @Override
    public void fail(Throwable cause) {
        requireNonNull(cause, "cause");
        if (lane.bar(this)) {
            lane.tracker().failUnlessClosed(cause);
        }
    }

    /** Gives this entry an outcome unless it has one, and returns the state before. */
    int settle(int outcome) {
        int seen = state;
        while (seen == PENDING || seen == FRONT) {
            int witness = (int) STATE.compareAndExchange(this, seen, outcome);
            if (witness == seen) {
                break;
            }
            seen = witness;
        }
        return seen;
    }

    /** Makes this entry the front unless it has an outcome, and returns the state before. */
    int promote() {
        return (int) STATE.compareAndExchange(this, PENDING, FRONT);
    }

    void fill(K id, long stamp, Entry<K> blank) {
        this.id = id;
        this.stamp = stamp;
        NEXT.setRelease(this, blank);
    }

    /** Lets go of the id and the successor, so that a kept receipt pins neither, and returns the successor. */
    Entry<K> unlink() {
        Entry<K> successor = requireNonNull(next);
        id = null;
        NEXT.setRelease(this, this);
        return successor;
    }

    boolean isDone() {
        return state == DONE;
    }

    @Nullable
    Entry<K> next() {
        return next;
    }

    @Nullable
    K id() {
        return id;
    }

    long stamp() {
        return stamp;
    }
}
