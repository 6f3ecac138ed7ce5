package io.github.v5adapters.examples.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(BrokerExtension.class)
class FlinkExampleIT {
    @Test
    void everyInputReachesTheOutputThroughAFailureAndASplit(Pulsar pulsar) throws Exception {
        FlinkExample.Outcome outcome = new FlinkExample(pulsar).run();

        assertThat(outcome.published()).as("all four waves").isEqualTo(40_000);
        assertThat(outcome.copied()).isEqualTo(outcome.published());
        assertThat(outcome.restarts()).isPositive();
        assertThat(outcome.backlog()).isZero();
    }
}
