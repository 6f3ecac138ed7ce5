package io.github.v5adapters.ack;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Holds acks back until a checkpoint that covers them has been committed.
 *
 * @param <K> the type of ids
 */
public final class CheckpointGate<K> implements Consumer<K> {

    /** The number of uncommitted snapshots that are kept apart. */
    public static final int MAX_OPEN_CHECKPOINTS = 128;

    private final Consumer<K> ack;
    private final Function<? super K, ?> lanes;
    private final Object lock = new Object();
    private final TreeMap<Long, Map<Object, K>> open = new TreeMap<>();
    private final Map<Object, K> due = new LinkedHashMap<>();
    private Map<Object, K> current = new LinkedHashMap<>();
    private long lastSnapshot = Long.MIN_VALUE;
    private boolean acking;

    /**
     * Creates a gate.
     *
     * @param ack receives the committed ids
     * @param lanes gives an id's lane
     */
    public CheckpointGate(Consumer<K> ack, Function<? super K, ?> lanes) {
        this.ack = requireNonNull(ack, "ack");
        this.lanes = requireNonNull(lanes, "lanes");
    }

    @Override
    public void accept(K id) {
        Object lane = lanes.apply(id);
        synchronized (lock) {
            current.put(lane, id);
        }
    }

    /**
     * Freezes the last id of each lane.
     *
     * @param checkpointId the checkpoint
     */
    public void snapshot(long checkpointId) {
        synchronized (lock) {
            if (checkpointId <= lastSnapshot) {
                return;
            }
            lastSnapshot = checkpointId;
            open.put(checkpointId, current);
            current = new LinkedHashMap<>();
            if (open.size() > MAX_OPEN_CHECKPOINTS) {
                Map<Object, K> oldest = open.pollFirstEntry().getValue();
                oldest.putAll(open.firstEntry().getValue());
                open.put(open.firstKey(), oldest);
            }
        }
    }

    /**
     * Acks every snapshot up to this one.
     *
     * @param checkpointId the checkpoint
     */
    public void commit(long checkpointId) {
        synchronized (lock) {
            Map<Long, Map<Object, K>> committed = open.headMap(checkpointId, true);
            committed.values().forEach(due::putAll);
            committed.clear();
            if (acking) {
                return;
            }
            acking = true;
        }
        boolean finished = false;
        try {
            while (!finished) {
                List<K> ids;
                synchronized (lock) {
                    ids = new ArrayList<>(due.values());
                    due.clear();
                    finished = ids.isEmpty();
                    acking = !finished;
                }
                ids.forEach(ack);
            }
        } finally {
            if (!finished) {
                synchronized (lock) {
                    acking = false;
                }
            }
        }
    }
}
