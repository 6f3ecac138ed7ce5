package io.github.v5adapters.ack;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;

/** A call on a thread of its own. */
final class Background<T> {
    private static final int PATIENCE_SECONDS = 60;

    private final FutureTask<T> task;
    private final Thread thread;

    private Background(Callable<T> call) {
        task = new FutureTask<>(call);
        thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    }

    static <T> Background<T> call(Callable<T> call) {
        return new Background<>(call);
    }

    static Background<Object> run(Runnable action) {
        return new Background<>(Executors.callable(action));
    }

    /** Returns once the call waits for something, and fails if it ends instead. */
    Background<T> blocked() {
        await().pollInSameThread()
                .pollInterval(Duration.ofMillis(1))
                .atMost(PATIENCE_SECONDS, SECONDS)
                .until(() -> task.isDone()
                        || thread.getState() == Thread.State.WAITING
                        || thread.getState() == Thread.State.TIMED_WAITING);
        if (task.isDone()) {
            throw new AssertionError("The call did not wait");
        }
        return this;
    }

    void interrupt() {
        thread.interrupt();
    }

    T result() throws Exception {
        return task.get(PATIENCE_SECONDS, SECONDS);
    }
}
