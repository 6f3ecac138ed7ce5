package io.github.v5adapters.it.faults;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;

/** Sends the numbered records in order, from one thread, and enters how each send ends in the ledger. */
final class Load implements AutoCloseable {
    final AtomicInteger started = new AtomicInteger();
    final AtomicInteger acknowledged = new AtomicInteger();
    final Map<String, Integer> failures = new ConcurrentHashMap<>();

    private final AtomicInteger ended = new AtomicInteger();
    private final ExecutorService sender = Executors.newSingleThreadExecutor();
    private final Producer<Integer> producer;
    private final Ledger ledger;

    Load(PulsarClient client, String topic, Ledger ledger) throws PulsarClientException {
        this.ledger = ledger;
        producer = client.newProducer(Schema.INT32)
                .topic(topic)
                .blockIfQueueFull(true)
                .create();
    }

    /** Returns at once. */
    void sendUpTo(int end) {
        sender.execute(() -> {
            while (started.get() < end) {
                int record = started.getAndIncrement();
                var unused = producer.newMessage()
                        .key(Ledger.keyOf(record))
                        .value(record)
                        .sendAsync()
                        .whenComplete((id, failure) -> end(record, failure));
            }
        });
    }

    int ended() {
        return ended.get();
    }

    private void end(int record, Throwable failure) {
        if (failure == null) {
            ledger.mark(record, Ledger.ACKNOWLEDGED);
            acknowledged.incrementAndGet();
        } else {
            ledger.mark(record, Ledger.SEND_FAILED);
            failures.merge(failure.getClass().getSimpleName(), 1, Integer::sum);
        }
        ended.incrementAndGet();
    }

    @Override
    public void close() throws PulsarClientException {
        sender.shutdownNow();
        producer.close();
    }
}
