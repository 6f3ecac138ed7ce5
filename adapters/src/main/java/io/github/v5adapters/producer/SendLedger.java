package io.github.v5adapters.producer;

import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.message.MessageIds;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.SchemaSerializationException;
import org.apache.pulsar.client.api.transaction.TransactionCoordinatorClientException;
import org.jspecify.annotations.Nullable;

/**
 * Gives each send its v4 future, and knows when the earlier ones have ended and whether one failed. Any thread may call
 * it.
 *
 * <p>Sends are counted, not listed. A <em>window</em> counts the open sends between two flushes, and one more until a
 * flush seals it. So it reaches zero once, when it is sealed and its last future is done. A send costs one object, which
 * is both its future and its callback.
 */
final class SendLedger {
    private final Executor failureThread;
    private final Runnable beforeFailure;
    private final SendStats stats = new SendStats();

    private volatile Window current = new Window();

    /** Completes when every sealed window has drained, with the first failure that no barrier has taken. */
    private CompletableFuture<Optional<Throwable>> sealed = CompletableFuture.completedFuture(Optional.empty());

    /**
     * @param failureThread completes the futures of failed sends. V5 reports a timeout while it holds a segment's lock,
     *     and a callback that sent from there would deadlock with any other sender.
     * @param beforeFailure runs before a failure shows, with no lock held
     */
    SendLedger(Executor failureThread, Runnable beforeFailure) {
        this.failureThread = failureThread;
        this.beforeFailure = beforeFailure;
    }

    SendStats stats() {
        return stats;
    }

    /** Returns the v4 future of a send. The listener hears of its outcome first. */
    @SuppressWarnings("FutureReturnValueIgnored") // the send itself takes the outcome
    CompletableFuture<MessageId> track(
            CompletableFuture<org.apache.pulsar.client.api.v5.MessageId> source,
            int bytes,
            @Nullable Listener listener) {
        Window window = current;
        while (!window.tryEnter()) {
            window = current;
        }
        boolean timed = stats.countSent(bytes);
        Send send = timed || listener != null ? new ObservedSend(window, timed, listener) : new Send(window);
        if (source.isCompletedExceptionally()) {
            // Refused at the call: as in v4, the caller gets a future that has already failed, and flush ignores it.
            source.whenComplete((id, failure) -> send.fail(failure, false));
        } else {
            source.whenComplete(send);
        }
        return send;
    }

    /** Waits for all earlier sends. Fails if one that was still open fails, or else if the last one to end failed. */
    synchronized CompletableFuture<Void> flush() {
        Window window = seal();
        return outcome(sealed.thenApply(drained -> Optional.ofNullable(window.flushFailure)));
    }

    /** Waits for all earlier sends, and never fails. */
    synchronized CompletableFuture<?> drained() {
        seal();
        return sealed;
    }

    /**
     * Waits for all earlier sends, and fails if one since the last barrier failed. If its caller ends the future first,
     * by a cancel or a timeout, the failure is kept for the next barrier.
     */
    synchronized CompletableFuture<Void> barrier() {
        seal();
        CompletableFuture<Void> barrier = new CompletableFuture<>();
        sealed = sealed.thenApply(failure -> report(failure, barrier) ? Optional.empty() : failure);
        return barrier;
    }

    private Window seal() {
        Window window = current;
        current = new Window();
        sealed = sealed.thenCombine(window.drained, (earlier, own) -> earlier.or(() -> own));
        window.isSealed = true;
        window.leave();
        return window;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback cannot throw
    private static CompletableFuture<Void> outcome(CompletableFuture<Optional<Throwable>> failure) {
        CompletableFuture<Void> outcome = new CompletableFuture<>();
        failure.thenAccept(result -> report(result, outcome));
        return outcome;
    }

    private static boolean report(Optional<Throwable> failure, CompletableFuture<Void> to) {
        return failure.isPresent() ? to.completeExceptionally(failure.get()) : to.complete(null);
    }

    /** Returns what v4 fails a send's future with. That is not always a {@link PulsarClientException}. */
    private static Throwable asV4(Throwable failure) {
        Throwable cause = PulsarExceptions.unwrap(failure);
        Throwable wrapped = PulsarExceptions.wrappedByV5(cause);
        Throwable original = wrapped != null ? wrapped : cause;
        return original instanceof TransactionCoordinatorClientException
                        || original instanceof SchemaSerializationException
                ? original
                : PulsarExceptions.toV4(cause);
    }

    /** Hears how a send ended: one argument is null. It must not throw. */
    interface Listener {
        void ended(@Nullable MessageId id, @Nullable Throwable failure);
    }

    private final class Window {
        final AtomicInteger open = new AtomicInteger(1);
        final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();
        final CompletableFuture<Optional<Throwable>> drained = new CompletableFuture<>();
        volatile @Nullable Throwable flushFailure;
        volatile boolean isSealed;

        SendLedger ledger() {
            return SendLedger.this;
        }

        boolean tryEnter() {
            return open.getAndUpdate(count -> count == 0 ? 0 : count + 1) != 0;
        }

        void leave() {
            if (open.decrementAndGet() == 0) {
                drained.complete(Optional.ofNullable(firstFailure.get()));
            }
        }
    }

    /** Has one field on purpose: that fits in a future's padding. */
    private static class Send extends CompletableFuture<MessageId>
            implements BiConsumer<org.apache.pulsar.client.api.v5.MessageId, @Nullable Throwable> {
        final Window window;

        Send(Window window) {
            this.window = window;
        }

        @Override
        public void accept(org.apache.pulsar.client.api.v5.MessageId id, @Nullable Throwable failure) {
            if (failure == null) {
                succeed(MessageIds.ofSent(id));
            } else {
                window.ledger().failureThread.execute(() -> fail(failure, true));
            }
        }

        private void succeed(MessageId id) {
            if (window.flushFailure != null && !window.isSealed) {
                window.flushFailure = null;
            }
            window.ledger().stats.countAcknowledged();
            beforeCompletion(id, null);
            complete(id);
            window.leave();
        }

        void fail(Throwable cause, boolean wasAccepted) {
            Throwable failure = asV4(cause);
            window.firstFailure.compareAndSet(null, failure);
            if (wasAccepted) {
                window.flushFailure = failure;
            }
            window.ledger().stats.countFailed();
            window.ledger().beforeFailure.run();
            beforeCompletion(null, failure);
            completeExceptionally(failure);
            window.leave();
        }

        void beforeCompletion(@Nullable MessageId id, @Nullable Throwable failure) {}
    }

    private static final class ObservedSend extends Send {
        private final long startNanos = System.nanoTime();
        private final boolean timed;
        private final @Nullable Listener listener;

        ObservedSend(Window window, boolean timed, @Nullable Listener listener) {
            super(window);
            this.timed = timed;
            this.listener = listener;
        }

        @Override
        void beforeCompletion(@Nullable MessageId id, @Nullable Throwable failure) {
            if (timed && failure == null) {
                window.ledger().stats.addLatency(System.nanoTime() - startNanos);
            }
            if (listener != null) {
                listener.ended(id, failure);
            }
        }
    }
}
