package io.github.v5adapters.consumer;

import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerInterceptor;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.jspecify.annotations.Nullable;

/** Tells a consumer's interceptors what happens, and counts it for the statistics. Any thread may call it. */
final class Events<T> {
    final LongAdder messages = new LongAdder();
    final LongAdder bytes = new LongAdder();
    final LongAdder acks = new LongAdder();
    final LongAdder failedAcks = new LongAdder();
    final LongAdder failedReceives = new LongAdder();
    final LongAdder failedBatchReceives = new LongAdder();

    private final Consumer<T> consumer;
    private final Interceptors<ConsumerInterceptor<T>> interceptors;

    Events(Consumer<T> consumer, List<ConsumerInterceptor<T>> interceptors) {
        this.consumer = consumer;
        this.interceptors = new Interceptors<>(interceptors);
    }

    /** Counts a message, and returns what the application gets in its place. */
    Message<T> consumed(Message<T> message) {
        messages.increment();
        bytes.add(message.size());
        Message<T> arrived = interceptors.map(message, (interceptor, m) -> interceptor.onArrival(consumer, m));
        return interceptors.map(arrived, (interceptor, m) -> interceptor.beforeConsume(consumer, m));
    }

    void acknowledged(MessageId id, boolean cumulative, @Nullable Throwable failure) {
        (failure == null ? acks : failedAcks).increment();
        interceptors.tell(interceptor -> {
            if (cumulative) {
                interceptor.onAcknowledgeCumulative(consumer, id, failure);
            } else {
                interceptor.onAcknowledge(consumer, id, failure);
            }
        });
    }

    void nackSent(MessageId id) {
        interceptors.tell(interceptor -> interceptor.onNegativeAcksSend(consumer, Set.of(id)));
    }

    void ackTimeoutSent(MessageId id) {
        interceptors.tell(interceptor -> interceptor.onAckTimeoutSend(consumer, Set.of(id)));
    }

    void closed() {
        interceptors.tell(ConsumerInterceptor::close);
    }
}
