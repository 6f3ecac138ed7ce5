package io.github.v5adapters.flink.internal;

import io.github.v5adapters.client.V5ClientAdapter;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;

/**
 * One of Pulsar's clients, and the adapter on it.
 *
 * @param transactions whichever of the two reaches the coordinator of scalable topics
 */
public record Connection(PulsarClient classic, V5ClientAdapter adapter, PulsarClient transactions)
        implements AutoCloseable {
    @Override
    public void close() throws PulsarClientException {
        try (classic) {
            adapter.close();
        }
    }
}
