package io.github.v5adapters.producer;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

import io.github.v5adapters.internal.ProducerHost;
import io.github.v5adapters.internal.ProducerSettings;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps the sends that someone waits for from waiting out the batch delay. Any thread may call it.
 *
 * <p>One push is not always enough, as a send joins its batch late when it waits for a split, a change of schema or the
 * transaction coordinator. So the push is repeated at growing intervals, until these pass the batch delay itself.
 */
final class BatchPusher {
    private static final long FIRST_INTERVAL_MILLIS = 2;
    private static final long MAX_INTERVAL_MILLIS = 64;

    private final ProducerSettings settings;
    private final ProducerHost host;

    BatchPusher(ProducerSettings settings, ProducerHost host) {
        this.settings = settings;
        this.host = host;
    }

    void pushUntil(CompletableFuture<?> awaited, Runnable push) {
        if (settings.batching()) {
            pushUntil(awaited, push, FIRST_INTERVAL_MILLIS);
        }
    }

    private void pushUntil(CompletableFuture<?> awaited, Runnable push, long intervalMillis) {
        if (awaited.isDone()) {
            return;
        }
        push.run();
        if (intervalMillis < MICROSECONDS.toMillis(settings.batchDelayMicros())) {
            long next = Math.min(2 * intervalMillis, MAX_INTERVAL_MILLIS);
            host.schedule(() -> pushUntil(awaited, push, next), intervalMillis);
        }
    }
}
