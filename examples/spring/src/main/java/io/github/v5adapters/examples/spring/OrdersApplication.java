package io.github.v5adapters.examples.spring;

import java.util.List;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.pulsar.core.PulsarTemplate;

/** Publishes the life of three orders, which {@link OrderBoard} follows. The topic is in application.properties. */
@SpringBootApplication(proxyBeanMethods = false)
public class OrdersApplication {
    /** A step in the life of an order. It travels as JSON. */
    public record OrderEvent(String order, String status) {}

    public static void main(String[] args) {
        SpringApplication.run(OrdersApplication.class, args);
    }

    @Bean
    ApplicationRunner publishOrders(PulsarTemplate<OrderEvent> template, @Value("${orders.topic}") String topic) {
        return args -> {
            for (String status : List.of("placed", "paid", "shipped")) {
                for (String order : List.of("order-1", "order-2", "order-3")) {
                    template.newMessage(new OrderEvent(order, status))
                            .withTopic(topic)
                            .withMessageCustomizer(message -> message.key(order)) // order is kept per key
                            .send();
                }
            }
        };
    }
}
