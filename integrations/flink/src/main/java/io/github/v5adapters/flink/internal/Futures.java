package io.github.v5adapters.flink.internal;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.apache.flink.util.ExceptionUtils;
import org.apache.pulsar.client.api.PulsarClientException;

/** Waits for Pulsar's futures, in methods that may throw only {@link IOException}. */
public final class Futures {
    private Futures() {}

    /** Starts a step for each item, and completes when all have ended. */
    public static <A> CompletableFuture<Void> each(Collection<A> items, Function<A, CompletableFuture<?>> step) {
        return CompletableFuture.allOf(items.stream().map(step).toArray(CompletableFuture<?>[]::new));
    }

    /** Tells whether a future has failed because its topic or segment does not exist. */
    public static boolean isMissing(Throwable failure) {
        return ExceptionUtils.stripCompletionException(failure)
                instanceof PulsarClientException.TopicDoesNotExistException;
    }

    public static <V> V get(Future<V> future) throws IOException {
        try {
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for Pulsar");
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e.getCause());
        }
    }
}
