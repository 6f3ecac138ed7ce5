package io.github.v5adapters.ack;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Lets the records of a stream finish in any order, and acks only the completed prefix of each lane.
 *
 * @param <K> the type of ids
 */
public final class StreamAckTracker<K> implements AutoCloseable {

    private final Consumer<K> ack;
    private final Consumer<Throwable> onFatal;
    private final int maxInFlight;
    private final Function<? super K, ?> laneOf;
    private final Executor executor;
    private final Object lock = new Object();
    private final Map<Object, Lane> lanes = new HashMap<>();
    private long tracked;
    private int inFlight;
    private boolean closed;
    private @Nullable Throwable failure;

    private StreamAckTracker(Builder<K> builder) {
        ack = builder.ack;
        onFatal = builder.onFatal;
        maxInFlight = builder.maxInFlight;
        laneOf = builder.lanes;
        executor = builder.executor;
    }

    /** Starts a tracker. */
    public static <K> Builder<K> builder(Consumer<K> ack, Consumer<Throwable> onFatal) {
        return new Builder<>(ack, onFatal);
    }

    /** Waits for room; false on timeout, IllegalStateException when failed or closed. */
    public boolean awaitCapacity(Duration timeout) throws InterruptedException {
        long budget = TimeUnit.NANOSECONDS.convert(timeout);
        long start = System.nanoTime();
        synchronized (lock) {
            while (true) {
                checkOpen();
                if (inFlight < maxInFlight) {
                    return true;
                }
                long left = budget - (System.nanoTime() - start);
                if (left <= 0) {
                    return false;
                }
                TimeUnit.NANOSECONDS.timedWait(lock, left);
            }
        }
    }

    /** Tracks a record. */
    public Receipt track(K id) {
        Object key = laneOf.apply(requireNonNull(id, "id"));
        synchronized (lock) {
            checkOpen();
            if (inFlight >= maxInFlight) {
                throw new IllegalStateException("The tracker is full: call awaitCapacity before you receive.");
            }
            Lane lane = lanes.computeIfAbsent(key, Lane::new);
            Entry entry = new Entry(lane, id, tracked++);
            lane.entries.add(entry);
            inFlight++;
            return entry;
        }
    }

    /** Returns the number of records that are tracked and not yet handed to the ack. */
    public int inFlight() {
        synchronized (lock) {
            return inFlight;
        }
    }

    /** Returns the record that has held acks back for longest, if for at least the threshold. */
    public Optional<Stall<K>> stall(Duration threshold) {
        synchronized (lock) {
            return lanes.values().stream()
                    .flatMap(lane -> lane.entries.stream().filter(e -> !e.done).limit(1))
                    .min(Comparator.comparingLong(e -> e.sequence))
                    .map(e -> new Stall<>(e.id, Duration.ofNanos(System.nanoTime() - e.since)))
                    .filter(stall -> stall.age().compareTo(threshold) >= 0);
        }
    }

    @Override
    public void close() {
        List<Lane> all;
        synchronized (lock) {
            closed = true;
            lock.notifyAll();
            all = new ArrayList<>(lanes.values());
        }
        all.forEach(Lane::drain);
    }

    private void checkOpen() {
        if (failure != null) {
            throw new IllegalStateException("The tracker has failed.", failure);
        }
        if (closed) {
            throw new IllegalStateException("The tracker is closed.");
        }
    }

    private void fatal(Throwable cause) {
        synchronized (lock) {
            if (failure != null) {
                return;
            }
            failure = cause;
            lock.notifyAll();
        }
        onFatal.accept(cause);
    }

    private final class Lane {
        final Object key;
        final ArrayDeque<Entry> entries = new ArrayDeque<>();
        boolean scheduled;
        boolean acking;

        Lane(Object key) {
            this.key = key;
        }

        void schedule() {
            synchronized (lock) {
                if (scheduled || acking || entries.isEmpty() || !entries.getFirst().done) {
                    return;
                }
                scheduled = true;
            }
            executor.execute(this::drain);
        }

        void drain() {
            synchronized (lock) {
                scheduled = false;
                if (acking) {
                    return;
                }
                acking = true;
            }
            while (true) {
                K last = null;
                synchronized (lock) {
                    while (!entries.isEmpty() && entries.getFirst().done) {
                        last = entries.removeFirst().id;
                        inFlight--;
                    }
                    lock.notifyAll();
                    if (last == null) {
                        acking = false;
                        if (entries.isEmpty()) {
                            lanes.remove(key, this);
                        }
                        return;
                    }
                }
                try {
                    ack.accept(last);
                } catch (Throwable t) {
                    fatal(t);
                    return;
                }
            }
        }
    }

    private final class Entry implements Receipt {
        final Lane lane;
        final K id;
        final long sequence;
        final long since = System.nanoTime();
        boolean done;
        boolean failed;

        Entry(Lane lane, K id, long sequence) {
            this.lane = lane;
            this.id = id;
            this.sequence = sequence;
        }

        @Override
        public void complete() {
            synchronized (lock) {
                if (closed || failed) {
                    return;
                }
                done = true;
            }
            lane.schedule();
        }

        @Override
        public void completeThrough() {
            List<Lane> all;
            synchronized (lock) {
                if (closed) {
                    return;
                }
                all = new ArrayList<>(lanes.values());
                for (Lane each : all) {
                    for (Entry entry : each.entries) {
                        if (entry.sequence > sequence) {
                            break;
                        }
                        entry.done = !entry.failed;
                    }
                }
            }
            all.forEach(Lane::schedule);
        }

        @Override
        public void fail(Throwable cause) {
            requireNonNull(cause, "cause");
            synchronized (lock) {
                if (closed || done || failed) {
                    return;
                }
                failed = true;
            }
            fatal(cause);
        }
    }

    /**
     * The options of a tracker.
     *
     * @param <K> the type of ids
     */
    public static final class Builder<K> {
        private final Consumer<K> ack;
        private final Consumer<Throwable> onFatal;
        private int maxInFlight = 10_000;
        private Function<? super K, ?> lanes = id -> "";
        private Executor executor = Runnable::run;

        private Builder(Consumer<K> ack, Consumer<Throwable> onFatal) {
            this.ack = requireNonNull(ack, "ack");
            this.onFatal = requireNonNull(onFatal, "onFatal");
        }

        /** Sets the bound on records in flight. */
        public Builder<K> maxInFlight(int maxInFlight) {
            if (maxInFlight < 1) {
                throw new IllegalArgumentException("maxInFlight is " + maxInFlight + ": it must be at least 1.");
            }
            this.maxInFlight = maxInFlight;
            return this;
        }

        /** Sets the function that gives an id's lane. */
        public Builder<K> lanes(Function<? super K, ?> lanes) {
            this.lanes = requireNonNull(lanes, "lanes");
            return this;
        }

        /** Sets the executor that runs acks. */
        public Builder<K> ackExecutor(Executor executor) {
            this.executor = requireNonNull(executor, "executor");
            return this;
        }

        /** Creates the tracker. */
        public StreamAckTracker<K> build() {
            return new StreamAckTracker<>(this);
        }
    }
}
