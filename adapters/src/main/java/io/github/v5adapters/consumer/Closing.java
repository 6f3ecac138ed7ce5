package io.github.v5adapters.consumer;

import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.internal.Threads;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pulsar.client.api.PulsarClientException;

/** Closes a consumer or a reader once. It has a thread of its own, so that any callback can wait for the close. */
final class Closing {
    private final AtomicBoolean begun = new AtomicBoolean();
    private final CompletableFuture<Void> done = new CompletableFuture<>();

    /** On the first call, runs {@code first} at once, and then closes every part even if one fails. */
    CompletableFuture<Void> begin(Runnable first, List<? extends AutoCloseable> parts) {
        if (!begun.getAndSet(true)) {
            first.run();
            Threads.once("close", () -> closeAll(parts));
        }
        return done();
    }

    CompletableFuture<Void> done() {
        return PulsarExceptions.mapped(done);
    }

    private void closeAll(List<? extends AutoCloseable> parts) {
        PulsarClientException failure = null;
        for (AutoCloseable part : parts) {
            try {
                part.close();
            } catch (Exception e) {
                if (failure == null) {
                    failure = PulsarExceptions.toV4(e);
                } else {
                    failure.addSuppressed(e);
                }
            }
        }
        if (failure == null) {
            done.complete(null);
        } else {
            done.completeExceptionally(failure);
        }
    }
}
