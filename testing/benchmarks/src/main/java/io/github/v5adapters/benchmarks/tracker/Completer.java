package io.github.v5adapters.benchmarks.tracker;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A second thread that completes one window while the caller tracks the next. Both spin, so neither is descheduled. */
final class Completer {
    private final AtomicReference<Object @Nullable []> window = new AtomicReference<>();
    private final Thread thread;
    private volatile boolean stopped;

    Completer(Consumer<Object[]> complete) {
        thread = new Thread(() -> serve(complete), "completer");
        thread.setDaemon(true);
        thread.start();
    }

    void hand(Object[] receipts) {
        awaitIdle();
        window.set(receipts);
    }

    void stop() throws InterruptedException {
        awaitIdle();
        stopped = true;
        thread.join();
    }

    void awaitIdle() {
        while (window.get() != null) {
            if (!thread.isAlive()) {
                throw new IllegalStateException("The completing thread has died");
            }
            Thread.onSpinWait();
        }
    }

    private void serve(Consumer<Object[]> complete) {
        while (!stopped) {
            Object[] receipts = window.get();
            if (receipts == null) {
                Thread.onSpinWait();
            } else {
                complete.accept(receipts);
                window.set(null);
            }
        }
    }
}
