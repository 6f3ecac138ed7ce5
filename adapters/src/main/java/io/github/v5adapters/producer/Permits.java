package io.github.v5adapters.producer;

import java.util.concurrent.Semaphore;
import org.apache.pulsar.client.api.PulsarClientException;

/** A bound on waiting sends, which blocks or refuses as v4's queue does. Any thread may call it. */
final class Permits {
    private final Semaphore free;
    private final String whenFull;

    Permits(int bound, String whenFull) {
        this.free = new Semaphore(bound, true);
        this.whenFull = whenFull;
    }

    void acquire(int permits, boolean mayBlock) throws PulsarClientException {
        if (mayBlock) {
            try {
                free.acquire(permits);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new PulsarClientException(e);
            }
        } else if (!free.tryAcquire(permits)) {
            throw new PulsarClientException.ProducerQueueIsFullError(whenFull);
        }
    }

    void release(int permits) {
        free.release(permits);
    }
}
