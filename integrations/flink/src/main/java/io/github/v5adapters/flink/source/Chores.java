package io.github.v5adapters.flink.source;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.flink.util.concurrent.FutureUtils;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.flink.util.function.ThrowingRunnable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the enumerator's timed work, and what follows the broker's answers, in Flink's coordinator thread. */
final class Chores {
    private static final Logger LOG = LoggerFactory.getLogger(Chores.class);

    private final SplitEnumeratorContext<?> context;
    private final ExecutorService blocking =
            Executors.newSingleThreadExecutor(new ExecutorThreadFactory("v5-flink-discovery"));
    private volatile boolean closed;

    Chores(SplitEnumeratorContext<?> context) {
        this.context = context;
    }

    void every(long millis, Runnable chore) {
        context.callAsync(() -> true, (due, failure) -> run(chore::run), 0, millis);
    }

    /** Starts a chore whenever it is due and its last run has ended. If that has failed, the first of a series is logged. */
    void repeat(long millis, Supplier<CompletableFuture<?>> chore) {
        AtomicBoolean isRunning = new AtomicBoolean();
        AtomicBoolean isFailing = new AtomicBoolean();
        every(millis, () -> {
            if (!isRunning.getAndSet(true)) {
                var unused = chore.get().whenComplete((done, failure) -> {
                    if (!isFailing.getAndSet(failure != null) && failure != null && !closed) {
                        LOG.warn("The source cannot ask the broker about its topics, and keeps trying.", failure);
                    }
                    isRunning.set(false);
                });
            }
        });
    }

    /** An exception of the step fails the job. */
    <A> CompletableFuture<?> then(CompletableFuture<A> answer, ThrowingConsumer<A, IOException> step) {
        return answer.thenCompose(value -> {
            CompletableFuture<Boolean> done = new CompletableFuture<>();
            context.runInCoordinatorThread(() -> {
                run(() -> step.accept(value));
                done.complete(true);
            });
            return done;
        });
    }

    <A> CompletableFuture<A> blocking(SupplierWithException<A, IOException> call) {
        return FutureUtils.supplyAsync(call, blocking);
    }

    boolean isClosed() {
        return closed;
    }

    void close() {
        closed = true;
        blocking.shutdownNow();
    }

    private void run(ThrowingRunnable<IOException> step) {
        try {
            if (!closed) {
                step.run();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
