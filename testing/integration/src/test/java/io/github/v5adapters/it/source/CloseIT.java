package io.github.v5adapters.it.source;

import static io.github.v5adapters.it.Numbers.PATIENCE;
import static io.github.v5adapters.it.Numbers.SUBSCRIPTION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.it.Numbers;
import io.github.v5adapters.source.V5Source;
import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import java.lang.reflect.Field;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(BrokerExtension.class)
class CloseIT {
    /** The race is too narrow to meet on demand, so this plays the thread that has seen the consumer still open. */
    @Test
    void noChangeOfAssignmentCanBeginDuringOrAfterAClose(Pulsar pulsar) throws Exception {
        Numbers numbers = Numbers.create(pulsar, 2);
        var stream = numbers.stream();
        Sources.stream(stream).build().close();
        var queue = numbers.queue();
        V5Source.queue(queue).build().close();

        for (Object consumer : new Object[] {stream, queue}) {
            Field applying = consumer.getClass().getDeclaredField("reconcileInProgress");
            applying.setAccessible(true);
            assertThat(((AtomicBoolean) applying.get(consumer)).compareAndSet(false, true))
                    .isFalse();
        }
        await().atMost(PATIENCE)
                .untilAsserted(() -> assertThat(pulsar.admin()
                                .scalableTopics()
                                .getStats(numbers.topic())
                                .getSubscriptions()
                                .get(SUBSCRIPTION)
                                .getConsumers())
                        .isEmpty());
    }
}
