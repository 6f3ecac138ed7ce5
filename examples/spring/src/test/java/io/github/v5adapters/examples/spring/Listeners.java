package io.github.v5adapters.examples.spring;

import static org.apache.pulsar.client.api.SubscriptionType.Key_Shared;
import static org.apache.pulsar.client.api.SubscriptionType.Shared;
import static org.springframework.pulsar.listener.AckMode.BATCH;
import static org.springframework.pulsar.listener.AckMode.RECORD;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.context.annotation.Bean;
import org.springframework.pulsar.annotation.PulsarListener;
import org.springframework.pulsar.annotation.PulsarListenerConsumerBuilderCustomizer;
import org.springframework.pulsar.annotation.PulsarReader;

/** One bean for each way to listen. */
final class Listeners {
    private static final String TOPIC = "${topic}";

    private Listeners() {}

    /** Notes the numbers that it finishes, and throws on the poisonous one. */
    abstract static class Recorder {
        final Queue<Integer> finished = new ConcurrentLinkedQueue<>();
        final AtomicInteger failures = new AtomicInteger();
        volatile int poison = -1;

        final void process(int number) {
            if (number == poison) {
                failures.incrementAndGet();
                throw new IllegalStateException("Cannot process " + number);
            }
            finished.add(number);
        }
    }

    static class DefaultWithRecordAcks extends Recorder {
        @PulsarListener(topics = TOPIC, ackMode = RECORD)
        void listen(Integer number) {
            process(number);
        }
    }

    static class DefaultWithBatchAcks extends Recorder {
        @PulsarListener(topics = TOPIC, ackMode = BATCH)
        void listen(Integer number) {
            process(number);
        }
    }

    static class DefaultInBatches extends Recorder {
        @PulsarListener(topics = TOPIC, batch = true)
        void listen(List<Integer> numbers) {
            numbers.forEach(this::process);
        }
    }

    static class SharedWithRecordAcks extends Recorder {
        @PulsarListener(topics = TOPIC, subscriptionType = Shared, ackMode = RECORD)
        void listen(Integer number) {
            process(number);
        }
    }

    static class SharedWithBatchAcks extends Recorder {
        @PulsarListener(topics = TOPIC, subscriptionType = Shared, ackMode = BATCH)
        void listen(Integer number) {
            process(number);
        }
    }

    static class SharedInBatches extends Recorder {
        @PulsarListener(topics = TOPIC, subscriptionType = Shared, batch = true)
        void listen(List<Integer> numbers) {
            numbers.forEach(this::process);
        }
    }

    static class KeySharedOnTwoThreads extends Recorder {
        @PulsarListener(topics = TOPIC, subscriptionType = Key_Shared, concurrency = "2")
        void listen(Integer number) {
            process(number);
        }
    }

    /** Spring does not learn this type, and acknowledges cumulatively. */
    static class SharedByCustomizer extends Recorder {
        @Bean
        static PulsarListenerConsumerBuilderCustomizer<Integer> shared() {
            return builder -> builder.subscriptionType(Shared);
        }

        @PulsarListener(topics = TOPIC, consumerCustomizer = "shared")
        void listen(Integer number) {
            process(number);
        }
    }

    /** Nor this one. */
    static class KeySharedByCustomizer extends Recorder {
        @Bean
        static PulsarListenerConsumerBuilderCustomizer<Integer> keyShared() {
            return builder -> builder.subscriptionType(Key_Shared);
        }

        @PulsarListener(topics = TOPIC, consumerCustomizer = "keyShared")
        void listen(Integer number) {
            process(number);
        }
    }

    static class FromEarliest extends Recorder {
        @PulsarReader(topics = TOPIC, startMessageId = "earliest")
        void read(Integer number) {
            process(number);
        }
    }
}
