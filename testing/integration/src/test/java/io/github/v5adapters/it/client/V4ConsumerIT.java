package io.github.v5adapters.it.client;

import io.github.v5adapters.testing.broker.Topics;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.PulsarClient;

/** The oracle: Pulsar's v4 client on a classic topic. */
class V4ConsumerIT extends ConsumerContract {
    @Override
    PulsarClient newClient(ClientBuilder builder) throws Exception {
        return builder.build();
    }

    @Override
    String newTopic() {
        return Topics.newName("persistent");
    }
}
