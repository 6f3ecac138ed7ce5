package io.github.v5adapters.it.faults;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import org.apache.pulsar.client.api.v5.Message;
import org.apache.pulsar.client.api.v5.PulsarClient;
import org.apache.pulsar.client.api.v5.config.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.v5.schema.Schema;

/** Loses records with Pulsar's V5 client alone. It runs through {@link DeliveredIdRaceIT}. */
final class DeliveredIdRace {
    private DeliveredIdRace() {}

    /** Returns how many records are lost from a new, empty topic of several segments. */
    static int lostRecords(PulsarClient client, String topic) throws Exception {
        // snippet: delivered-id-race
        try (var producer = client.newProducer(Schema.int32()).topic(topic).create()) {
            for (int n = 0; n < 50_000; n++) {
                var unused = producer.async().newMessage().key("k" + n).value(n).send();
            }
            producer.async().flush().get();
        }
        Set<Integer> processed = new HashSet<>();
        boolean drained = false;
        while (!drained) {
            try (var consumer = client.newStreamConsumer(Schema.int32())
                    .topic(topic)
                    .subscriptionName("race")
                    .subscriptionInitialPosition(SubscriptionInitialPosition.EARLIEST)
                    .subscribe()) {
                // Process in order, acknowledge each message, and restart after 1,000.
                for (int i = 0; i < 1_000 && !drained; i++) {
                    Message<Integer> message = consumer.receive(Duration.ofSeconds(5));
                    drained = message == null;
                    if (!drained) {
                        processed.add(message.value());
                        consumer.acknowledgeCumulative(message.id());
                    }
                }
            }
        }
        return 50_000 - processed.size();
        // end snippet
    }
}
