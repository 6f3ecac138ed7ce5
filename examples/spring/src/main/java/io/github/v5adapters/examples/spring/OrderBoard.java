package io.github.v5adapters.examples.spring;

import io.github.v5adapters.examples.spring.OrdersApplication.OrderEvent;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.pulsar.annotation.PulsarListener;
import org.springframework.stereotype.Component;

/** Keeps the latest status of each order. */
@Component
class OrderBoard {
    private static final Logger LOG = LoggerFactory.getLogger(OrderBoard.class);

    private final Map<String, String> statuses = new ConcurrentHashMap<>();

    @PulsarListener(topics = "${orders.topic}", subscriptionName = "board")
    void update(OrderEvent event) {
        LOG.info("{} is {}", event.order(), event.status());
        statuses.put(event.order(), event.status());
    }

    Map<String, String> statuses() {
        return Map.copyOf(statuses);
    }
}
