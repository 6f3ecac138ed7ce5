package io.github.v5adapters.flink.internal;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.client.V5ClientAdapter;
import java.io.IOException;
import org.apache.pulsar.client.api.PulsarClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One of Pulsar's clients, and the adapter on it.
 *
 * @param transactions whichever of the two reaches the coordinator of scalable topics
 */
public record Connection(PulsarClient classic, V5ClientAdapter adapter, PulsarClient transactions)
        implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final int CLOSE_SECONDS = 10;

    /** Flink's state holds all that counts, so what does not close in time is cut off. */
    @Override
    public void close() throws IOException {
        try {
            Futures.get(adapter.closeAsync()
                    .thenCompose(closed -> classic.closeAsync())
                    .orTimeout(CLOSE_SECONDS, SECONDS));
        } catch (IOException e) {
            LOG.info("The client has not closed in order, and is shut down: {}", e.toString());
            classic.shutdown();
        } finally {
            BundledJob.leaveLog4j();
        }
    }
}
