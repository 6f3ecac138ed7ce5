package io.github.v5adapters.examples.spring;

import static io.github.v5adapters.examples.spring.Boot.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import io.github.v5adapters.testing.broker.Topics;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(BrokerExtension.class)
@Execution(ExecutionMode.SAME_THREAD) // each start of Spring Boot sets up the JVM's logging
class OrdersApplicationIT {
    @ParameterizedTest
    @ValueSource(strings = {"topic", "persistent"})
    void everyOrderEndsShippedOnATopicThatDidNotExist(String domain, Pulsar pulsar) {
        String topic = Topics.newName(domain);
        try (var application = Boot.application(pulsar, OrdersApplication.class).run("--orders.topic=" + topic)) {
            OrderBoard board = application.getBean(OrderBoard.class);

            await().untilAsserted(() -> assertThat(board.statuses())
                    .isEqualTo(Map.of("order-1", "shipped", "order-2", "shipped", "order-3", "shipped")));
            Boot.awaitNoBacklog(pulsar, topic, "board");
        }
    }
}
