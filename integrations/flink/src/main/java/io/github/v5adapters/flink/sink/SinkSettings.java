package io.github.v5adapters.flink.sink;

import io.github.v5adapters.flink.internal.Cluster;
import io.github.v5adapters.flink.internal.Connection;
import io.github.v5adapters.flink.internal.PulsarSettings;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.pulsar.client.api.PulsarClientException;

/** What a sink's builder was told, but for how to serialize. */
record SinkSettings(
        Cluster cluster,
        String topic,
        PulsarSettings producer,
        DeliveryGuarantee guarantee,
        Duration transactionTimeout,
        boolean failOnDataLoss)
        implements Serializable {
    boolean isTransactional() {
        return guarantee == DeliveryGuarantee.EXACTLY_ONCE;
    }

    Connection connect(boolean withTransactions) throws IOException {
        try {
            return cluster.connect(withTransactions, adapter -> adapter);
        } catch (PulsarClientException e) {
            if (!withTransactions) {
                throw e;
            }
            throw new IOException(
                    "Cannot reach the transaction coordinator for '" + topic + "'. The brokers need"
                            + " transactionCoordinatorEnabled=true."
                            + (cluster.isReachedByHttp()
                                    ? " With an HTTP service URL, the job's role also needs the right to produce on the namespace"
                                            + " pulsar/system: grant that, or use a pulsar:// URL."
                                    : ""),
                    e);
        }
    }
}
