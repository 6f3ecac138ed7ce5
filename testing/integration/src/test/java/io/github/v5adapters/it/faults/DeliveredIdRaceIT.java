package io.github.v5adapters.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(BrokerExtension.class)
@EnabledIfSystemProperty(
        named = "it.test",
        matches = "DeliveredIdRaceIT",
        disabledReason = "shows a race in Pulsar, on request")
class DeliveredIdRaceIT {
    @Test
    void pulsarLosesRecordsWhenDeliveredIdsAreAcknowledged(Pulsar pulsar) throws Exception {
        int lost = 0;
        for (int attempt = 0; attempt < 5 && lost == 0; attempt++) {
            lost = DeliveredIdRace.lostRecords(pulsar.v5(), pulsar.topics().create(8));
            System.out.println("Lost " + lost + " records");
        }
        assertThat(lost).isPositive();
    }
}
