package io.github.v5adapters.ack;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Holds acks back until a checkpoint that covers them is committed. <b>It needs the same lane function as the tracker
 * that feeds it</b>, or an id would replace one that it does not cover, and that one would never be acked.
 *
 * <p>The gate goes between a {@link StreamAckTracker} and its ack, and keeps the last id of each lane. {@link
 * #snapshot} freezes what it has, and {@link #commit} acks every snapshot up to the given one. So a lost, repeated or
 * late notification is harmless, and an aborted checkpoint needs no call: it acks nothing, and a later commit covers
 * it. With each id as its own lane, the gate serves individual acks too.
 *
 * <p>A snapshot sees only what has reached the gate. Give the tracker no ack executor, or a record that finished just
 * before a snapshot may have to wait for the next.
 *
 * <h2>Memory</h2>
 *
 * <p>The gate holds one id per lane for each of at most {@value #MAX_OPEN_CHECKPOINTS} uncommitted snapshots, and for
 * the time since the last. If each id is its own lane, that is every id not yet committed, and the caller must bound
 * their number.
 *
 * <h2>Threads</h2>
 *
 * <p>Any thread may call any method, also from inside an ack, and none waits for an ack on another thread. Acks run on
 * a committing thread, one at a time, and under no lock.
 *
 * @param <K> the type of ids
 */
public final class CheckpointGate<K> implements Consumer<K> {

    /**
     * How many uncommitted snapshots are kept apart. One more folds the oldest into the next, whose commit then acks
     * both: that delays acks, and loses none.
     */
    public static final int MAX_OPEN_CHECKPOINTS = 128;

    private final Consumer<K> ack;
    private final Function<? super K, ?> lanes;
    private final int maxOpen;

    // An id moves from recent to a snapshot to due, and gives way to a later id of its lane wherever they meet.
    private final Object lock = new Object();
    private Map<@Nullable Object, K> recent = new LinkedHashMap<>();
    private final Deque<Snapshot<K>> open = new ArrayDeque<>();
    private final Map<@Nullable Object, K> due = new LinkedHashMap<>();
    private @Nullable Long lastCheckpointId;

    /** Whether some thread is working off {@link #due}. */
    private boolean acking;

    /**
     * Creates an empty gate.
     *
     * @param ack acknowledges an id and everything before it in its lane
     * @param lanes gives the key of an id's lane. Keys are held in hash maps, under a lock: their {@code equals} and
     *     {@code hashCode} must be quick and stable.
     */
    public CheckpointGate(Consumer<K> ack, Function<? super K, ?> lanes) {
        this(ack, lanes, MAX_OPEN_CHECKPOINTS);
    }

    CheckpointGate(Consumer<K> ack, Function<? super K, ?> lanes, int maxOpen) {
        this.ack = requireNonNull(ack, "ack");
        this.lanes = requireNonNull(lanes, "lanes");
        this.maxOpen = maxOpen;
    }

    /**
     * Keeps an id for the next snapshot, in place of the one before it in its lane.
     *
     * @param id the end of its lane's finished prefix
     */
    @Override
    public void accept(K id) {
        Object lane = lanes.apply(requireNonNull(id, "id"));
        synchronized (lock) {
            recent.put(lane, id);
        }
    }

    /**
     * Freezes the ids that the gate has now, for the commit of this checkpoint or a later one. <b>Checkpoint ids must
     * rise:</b> a call whose id is not above all earlier ones counts as repeated or late, and does nothing.
     *
     * @param checkpointId the checkpoint that is being taken
     */
    public void snapshot(long checkpointId) {
        synchronized (lock) {
            if (lastCheckpointId != null && checkpointId <= lastCheckpointId) {
                return;
            }
            lastCheckpointId = checkpointId;
            if (recent.isEmpty()) {
                return;
            }
            open.addLast(new Snapshot<>(checkpointId, recent));
            recent = new LinkedHashMap<>();
            if (open.size() > maxOpen) {
                // The oldest map takes in the next, and not the reverse, as it is the one that keeps growing.
                Map<@Nullable Object, K> ids = open.removeFirst().ids();
                Snapshot<K> next = open.removeFirst();
                ids.putAll(next.ids());
                open.addFirst(new Snapshot<>(next.checkpointId(), ids));
            }
        }
    }

    /**
     * Acks the last id of each lane over all snapshots up to this checkpoint. If another commit is acking at the time,
     * that one makes these acks too, and this call returns at once.
     *
     * <p>What the ack throws reaches the caller. That id and those not yet tried are kept for the next commit.
     *
     * @param checkpointId the checkpoint that has become durable
     */
    public void commit(long checkpointId) {
        synchronized (lock) {
            while (!open.isEmpty() && open.getFirst().checkpointId() <= checkpointId) {
                due.putAll(open.removeFirst().ids());
            }
            if (acking) {
                return;
            }
            acking = true;
        }
        for (Due<K> next = takeDue(); next != null; next = takeDue()) {
            try {
                ack.accept(next.id());
            } catch (Throwable t) {
                putBack(next);
                throw t;
            }
        }
    }

    /** Takes the next id to ack or, if there is none, ends this thread's turn at acking. */
    private @Nullable Due<K> takeDue() {
        synchronized (lock) {
            if (due.isEmpty()) {
                acking = false;
                return null;
            }
            Iterator<Map.Entry<@Nullable Object, K>> entries = due.entrySet().iterator();
            Map.Entry<@Nullable Object, K> first = entries.next();
            Due<K> next = new Due<>(first.getKey(), first.getValue());
            entries.remove();
            return next;
        }
    }

    private void putBack(Due<K> failed) {
        synchronized (lock) {
            due.putIfAbsent(failed.lane(), failed.id());
            acking = false;
        }
    }

    private record Snapshot<K>(long checkpointId, Map<@Nullable Object, K> ids) {}

    private record Due<K>(@Nullable Object lane, K id) {}
}
