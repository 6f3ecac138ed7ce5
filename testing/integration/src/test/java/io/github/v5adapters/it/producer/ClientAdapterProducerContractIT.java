package io.github.v5adapters.it.producer;

import io.github.v5adapters.client.V5ClientAdapter;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;

/** The oracle's very program, with the client adapter and a {@code topic://} topic. */
class ClientAdapterProducerContractIT extends V4ProducerContractIT {
    @Override
    protected String newTopic() throws Exception {
        return pulsar.topics().create(1);
    }

    @Override
    PulsarClient newClient(ClientBuilder builder) throws PulsarClientException {
        return V5ClientAdapter.create(builder);
    }
}
