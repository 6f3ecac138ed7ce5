package io.github.v5adapters.consumer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.consumer.Inbox.Taken;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.pulsar.client.api.BatchReceivePolicy;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/**
 * Takes messages from a consumer's topics in turn, on the calling thread. Any thread may call it.
 *
 * <p>A wait can block on one V5 consumer only, so it is cut into slices. Between slices it looks at the other topics
 * and at redeliveries, and notices a cancellation. That spares every message a hop between threads.
 */
final class Intake<T> {
    static final long FOREVER = Long.MAX_VALUE;

    private static final long SLICE_NANOS = Duration.ofMillis(50).toNanos();
    private static final long SEVERAL_TOPICS_SLICE_NANOS = Duration.ofMillis(5).toNanos();

    private final List<? extends Inbox<T>> inboxes;
    private final long sliceNanos;
    private final AtomicInteger turn = new AtomicInteger();

    private volatile boolean paused;
    private volatile boolean closed;

    Intake(List<? extends Inbox<T>> inboxes) {
        this.inboxes = inboxes;
        sliceNanos = inboxes.size() == 1 ? SLICE_NANOS : SEVERAL_TOPICS_SLICE_NANOS;
    }

    static PulsarClientException alreadyClosed() {
        return new PulsarClientException.AlreadyClosedException("Consumer already closed");
    }

    synchronized void setPaused(boolean paused) {
        this.paused = paused;
        notifyAll();
    }

    synchronized void close() {
        closed = true;
        notifyAll();
    }

    boolean isClosed() {
        return closed;
    }

    /** Waits a second, or until the close. */
    synchronized void rest() throws InterruptedException {
        if (!closed) {
            SECONDS.timedWait(this, 1);
        }
    }

    /** Returns the next message, or null once the time has run out or the caller has given up. */
    @Nullable
    Taken<T> take(long timeoutNanos, BooleanSupplier givenUp) throws PulsarClientException, InterruptedException {
        Taken<T> taken = takeWithin(0);
        if (taken != null) {
            return taken;
        }
        long start = System.nanoTime();
        for (long left = timeoutNanos;
                taken == null && left > 0 && !givenUp.getAsBoolean();
                left = timeoutNanos - (System.nanoTime() - start)) {
            taken = takeWithin(Math.min(left, sliceNanos));
        }
        return taken;
    }

    /** Collects messages until a limit of the policy is reached. If it throws, it has put them all back. */
    List<Taken<T>> takeBatch(BatchReceivePolicy policy, long startNanos, BooleanSupplier givenUp)
            throws PulsarClientException, InterruptedException {
        long timeout = policy.getTimeoutMs() > 0
                ? Duration.ofMillis(policy.getTimeoutMs()).toNanos()
                : FOREVER;
        long maxBytes = policy.getMaxNumBytes() > 0 ? policy.getMaxNumBytes() : Long.MAX_VALUE;
        List<Taken<T>> batch = new ArrayList<>();
        try {
            long bytes = 0;
            while (batch.size() < policy.getMaxNumMessages() && bytes < maxBytes) {
                Taken<T> next = take(timeout - (System.nanoTime() - startNanos), givenUp);
                if (next == null) {
                    break;
                }
                bytes += next.message().size();
                if (!batch.isEmpty() && (bytes > maxBytes || !mayJoin(batch.get(0), next, policy))) {
                    next.putBack();
                    break;
                }
                batch.add(next);
            }
            return batch;
        } catch (PulsarClientException | InterruptedException | RuntimeException e) {
            putBack(batch);
            throw e;
        }
    }

    static <T> void putBack(List<Taken<T>> batch) {
        for (int i = batch.size() - 1; i >= 0; i--) {
            batch.get(i).putBack();
        }
    }

    private static boolean mayJoin(Taken<?> first, Taken<?> next, BatchReceivePolicy policy) {
        return policy.isMessagesFromMultiTopicsEnabled()
                || first.message().getTopicName().equals(next.message().getTopicName());
    }

    private @Nullable Taken<T> takeWithin(long nanos) throws PulsarClientException, InterruptedException {
        if (closed) {
            throw alreadyClosed();
        }
        if (paused) {
            awaitResume(nanos);
            return null;
        }
        int count = inboxes.size();
        int first = count == 1 ? 0 : Math.floorMod(turn.getAndIncrement(), count);
        Taken<T> taken = null;
        for (int i = 0; i < count && taken == null; i++) {
            taken = inboxes.get((first + i) % count).take(i == count - 1 ? Duration.ofNanos(nanos) : Duration.ZERO);
        }
        if (taken != null && paused) {
            taken.putBack();
            return null;
        }
        return taken;
    }

    private synchronized void awaitResume(long nanos) throws InterruptedException {
        if (paused && !closed) {
            NANOSECONDS.timedWait(this, nanos);
        }
    }
}
