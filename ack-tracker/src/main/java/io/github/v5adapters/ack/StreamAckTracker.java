package io.github.v5adapters.ack;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * <b>Never ack the ids that Pulsar's V5 stream consumer delivers, through this class or otherwise: use {@code
 * io.github.v5adapters.source.V5Source} from {@code v5-adapters}.</b> Such an id holds a position in every segment, and
 * can cover a message that you have not received yet, so acking it loses records. {@code V5Source} is built on this
 * class, and acks ids that cover one segment each.
 *
 * <p>A tracker lets the records of a stream finish in any order, and turns that into cumulative acks that cover only
 * finished records. For each record, call {@link #awaitCapacity}, then receive, then {@link #track}, and report the
 * outcome to the {@link Receipt}. Wait <i>before</i> you receive: a record that was received and not tracked would be
 * covered by a later ack.
 *
 * <p>A <i>lane</i> is a run of records that one cumulative ack covers, such as a segment or a partition. The tracker
 * acks the last id of each lane's completed prefix, so a slow record holds back only its own lane. Ids are opaque: the
 * order of the calls to {@code track} decides, and ids are never compared, sorted or deduplicated.
 *
 * <h2>Threads</h2>
 *
 * <p>Any thread may call any method, also from inside an ack. The acks of one lane never overlap or nest, and each
 * happens-before the next; those of different lanes may run at once. No callback runs under a lock. The tracker owns no
 * thread and no timer.
 *
 * <h2>Failure</h2>
 *
 * <p>A failed record, an ack that throws and an executor that rejects a task are fatal. The first of them reaches the
 * fatal handler, on the thread that met it, and no more records are taken. Nothing at or past the failure in its lane
 * is ever acked; earlier records and other lanes still are, until {@link #close}. A record that is merely stuck is
 * reported by {@link #stall} and never forced.
 *
 * @param <K> the type of ids
 */
public final class StreamAckTracker<K> implements AutoCloseable {
    final Consumer<K> ack;
    final @Nullable Executor executor;
    final Capacity.Releases releases;

    private final Consumer<Throwable> onFatal;
    private final @Nullable Function<? super K, ?> laneKeys;
    private final Capacity capacity;
    private final Stamps stamps;
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    /** Orders the calls to track, and guards the set of lanes. Completing takes it only to retire an empty lane. */
    private final SpinLock lock = new SpinLock();

    /** The lanes that hold records, in the order of their first stamps. */
    private final Map<@Nullable Object, Lane<K>> lanes = new LinkedHashMap<>();

    /** The one lane of a tracker that has no lane function. */
    private final @Nullable Lane<K> soleLane;

    private volatile boolean closed;

    private StreamAckTracker(Builder<K> builder) {
        ack = builder.ack;
        onFatal = builder.onFatal;
        executor = builder.executor;
        laneKeys = builder.lanes;
        capacity = new Capacity(builder.maxInFlight);
        releases = capacity.releases();
        stamps = new Stamps(builder.clock);
        soleLane = laneKeys == null ? new Lane<>(this, 0, true) : null;
    }

    /**
     * Starts to build a tracker.
     *
     * @param ack acknowledges an id and everything before it in its lane
     * @param onFatal receives the first failure. It may close the tracker. What it throws reaches the call that met the
     *     failure.
     * @param <K> the type of ids
     * @return a builder for one lane, 10,000 records in flight, and acks on the completing thread
     */
    public static <K> Builder<K> builder(Consumer<K> ack, Consumer<Throwable> onFatal) {
        return new Builder<>(ack, onFatal);
    }

    /**
     * Waits until one more record can be tracked. The room is not reserved: if several threads track, another may take
     * it first.
     *
     * @param timeout how long to wait at most; zero or less does not wait
     * @return true if there is room, false if the time ran out
     * @throws IllegalStateException if the tracker has failed or is closed, also when that happens during the wait
     * @throws InterruptedException if there is no room and the thread is interrupted
     */
    public boolean awaitCapacity(Duration timeout) throws InterruptedException {
        requireNonNull(timeout, "timeout");
        boolean room = capacity.hasRoom()
                || releases.await(() -> !isOpen() || capacity.hasRoom(), TimeUnit.NANOSECONDS.convert(timeout));
        checkOpen();
        return room;
    }

    /**
     * Adds a record to the end of its lane. Call it in the order in which the lane's records were received. <b>If it
     * throws, the record is not tracked</b>, and the ack of any later record in its lane would cover it.
     *
     * @param id what the ack receives if this record ends a completed prefix
     * @return the means to report the record's outcome
     * @throws IllegalStateException if the tracker is full, has failed or is closed
     */
    public Receipt track(K id) {
        requireNonNull(id, "id");
        Object key = laneKeys == null ? null : laneKeys.apply(id);
        lock.lock();
        try {
            checkOpen();
            Lane<K> lane = soleLane != null ? soleLane : lanes.get(key);
            if (!capacity.tryTake()) {
                throw new IllegalStateException("The tracker is full, with maxInFlight=" + capacity.bound()
                        + " records not yet acked: call awaitCapacity before you receive a record.");
            }
            long stamp = stamps.next();
            return (lane != null ? lane : openLane(key, stamp)).append(id, stamp);
        } finally {
            lock.unlock();
        }
    }

    /**
     * Counts the records that are tracked and not yet handed to the ack, finished or not. While other threads are at
     * work the count may be too low, but it is never above the bound.
     *
     * @return the number of records in flight
     */
    public int inFlight() {
        return capacity.inFlight();
    }

    /**
     * Finds the oldest record that holds back its lane: the first there that has not completed. The time this takes
     * grows with the number of lanes, so ask now and then rather than for each record.
     *
     * <p>The age counts from {@link #track} and is never overstated. While records come less than a microsecond apart,
     * the clock is read for only one in 61. The age of the others counts from the next reading in their lane, or else
     * from the first call of this method that found them at its front.
     *
     * @param threshold the least age to report
     * @return that record, or nothing if there is none that old or the tracker is closed
     */
    public Optional<Stall<K>> stall(Duration threshold) {
        requireNonNull(threshold, "threshold");
        if (closed) {
            return Optional.empty();
        }
        long now = now();
        return lanesUpTo(Long.MAX_VALUE).stream()
                .flatMap(lane -> lane.stall(now).stream())
                .max(Comparator.comparing(Stall<K>::age))
                .filter(stall -> stall.age().compareTo(threshold) >= 0);
    }

    /**
     * Acks each lane's finished prefix, and returns when no further ack can begin. <b>It waits for acks that are
     * running on other threads</b>, even if interrupted, so hold no lock that the ack needs. Acks that are waiting for
     * the executor run on this thread instead.
     *
     * <p>Unfinished records stay unacked, later outcomes do nothing, and waiters wake. When called from inside an ack,
     * that ack is the last of its lane. Closing again is harmless.
     */
    @Override
    public void close() {
        closed = true;
        releases.wakeAll();
        // Listing takes the lock, so a track that missed the flag has ended by now.
        List<Lane<K>> all = lanesUpTo(Long.MAX_VALUE);
        all.forEach(Lane::seal);
        all.forEach(Lane::finish);
    }

    void completeThrough(long stamp) {
        for (Lane<K> lane : lanesUpTo(stamp)) {
            lane.completeThrough(stamp);
        }
    }

    long now() {
        return stamps.now();
    }

    void fail(Throwable cause) {
        if (failure.compareAndSet(null, cause)) {
            releases.wakeAll();
            onFatal.accept(cause);
        }
    }

    void failUnlessClosed(Throwable cause) {
        if (!closed) {
            fail(cause);
        }
    }

    /** Forgets a lane whose last ack has returned, unless a record has filled its blank entry since. */
    void retire(Lane<K> lane, Entry<K> blank) {
        lock.lock();
        try {
            if (blank.next() == null) {
                lanes.remove(lane.key);
                lane.key = null;
            }
        } finally {
            lock.unlock();
        }
    }

    private Lane<K> openLane(@Nullable Object key, long stamp) {
        Lane<K> lane = new Lane<>(this, stamp, false);
        lane.key = key;
        lanes.put(key, lane);
        return lane;
    }

    /** Lists the lanes that can hold a record up to the stamp. */
    private List<Lane<K>> lanesUpTo(long stamp) {
        lock.lock();
        try {
            if (soleLane != null) {
                return List.of(soleLane);
            }
            List<Lane<K>> found = new ArrayList<>();
            for (Lane<K> lane : lanes.values()) {
                if (lane.firstStamp() > stamp) {
                    break;
                }
                found.add(lane);
            }
            return found;
        } finally {
            lock.unlock();
        }
    }

    private boolean isOpen() {
        return !closed && failure.get() == null;
    }

    private void checkOpen() {
        Throwable cause = failure.get();
        if (cause != null) {
            throw new IllegalStateException(
                    "The tracker has failed and takes no more records: close it, and subscribe again.", cause);
        }
        if (closed) {
            throw new IllegalStateException("The tracker is closed and takes no more records.");
        }
    }

    /**
     * The options of a tracker. A builder is for one thread at a time.
     *
     * @param <K> the type of ids
     */
    public static final class Builder<K> {
        private final Consumer<K> ack;
        private final Consumer<Throwable> onFatal;
        private int maxInFlight = 10_000;
        private @Nullable Function<? super K, ?> lanes;
        private @Nullable Executor executor;
        private LongSupplier clock = System::nanoTime;

        private Builder(Consumer<K> ack, Consumer<Throwable> onFatal) {
            this.ack = requireNonNull(ack, "ack");
            this.onFatal = requireNonNull(onFatal, "onFatal");
        }

        /**
         * Bounds the records in flight, over all lanes. A finished record counts until it is acked, so one stuck record
         * fills the tracker in the end. Memory is taken as records come, not in advance.
         *
         * @param maxInFlight the bound; 10,000 by default
         * @return this builder
         * @throws IllegalArgumentException if it is below 1
         */
        public Builder<K> maxInFlight(int maxInFlight) {
            if (maxInFlight < 1) {
                throw new IllegalArgumentException("maxInFlight is " + maxInFlight + ", but must be at least 1.");
            }
            this.maxInFlight = maxInFlight;
            return this;
        }

        /**
         * Splits the stream into lanes. <b>An ack must cover nothing outside its id's lane.</b> By default there is
         * one lane. An empty lane leaves no state, so there may be any number of them over time.
         *
         * @param lanes gives the key of an id's lane. Keys are held in a hash map, under a lock: their {@code equals}
         *     and {@code hashCode} must be quick and stable.
         * @return this builder
         */
        public Builder<K> lanes(Function<? super K, ?> lanes) {
            this.lanes = requireNonNull(lanes, "lanes");
            return this;
        }

        /**
         * Runs acks on an executor rather than on a completing thread. <b>Records stay in flight until their ack
         * runs</b>, so a delay limits the rate to {@code maxInFlight} records per delay.
         *
         * <p>A lane has at most one task waiting, which acks all that has finished by the time it runs. So with {@link
         * java.util.concurrent.CompletableFuture#delayedExecutor(long, TimeUnit)}, acks coalesce to one per lane and
         * delay, and an idle stream strands nothing.
         *
         * @param executor must run each task or throw. The tracker never shuts it down.
         * @return this builder
         */
        public Builder<K> ackExecutor(Executor executor) {
            this.executor = requireNonNull(executor, "executor");
            return this;
        }

        /** Replaces {@link System#nanoTime}. */
        Builder<K> clock(LongSupplier clock) {
            this.clock = clock;
            return this;
        }

        /**
         * Creates a tracker.
         *
         * @return a new, empty tracker
         */
        public StreamAckTracker<K> build() {
            return new StreamAckTracker<>(this);
        }
    }
}
