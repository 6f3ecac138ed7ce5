package io.github.v5adapters.consumer;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The future of an asynchronous receive. Whoever ends it claims it first, so a message is handed out only to a future
 * that can no longer be cancelled or time out.
 */
final class PendingReceive<R> extends CompletableFuture<R> {
    private final AtomicBoolean claimed = new AtomicBoolean();

    /** After a true result, the caller must {@link #deliver}. */
    boolean claim() {
        return claimed.compareAndSet(false, true);
    }

    void deliver(R result) {
        super.complete(result);
    }

    @Override
    public boolean complete(R value) {
        return claim() && super.complete(value);
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        return claim() && super.completeExceptionally(failure);
    }

    @Override
    public boolean cancel(boolean mayInterruptIfRunning) {
        return claim() ? super.cancel(mayInterruptIfRunning) : isCancelled();
    }
}
