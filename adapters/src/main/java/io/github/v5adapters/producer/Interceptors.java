package io.github.v5adapters.producer;

import io.github.v5adapters.internal.OutgoingMessage;
import java.util.List;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.interceptor.ProducerInterceptor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls v4's interceptors in order. As in v4, whatever one throws is logged, and the others still run. */
final class Interceptors {
    private static final Logger LOG = LoggerFactory.getLogger(Interceptors.class);

    private final List<ProducerInterceptor> interceptors;
    private final String topic;

    Interceptors(List<ProducerInterceptor> interceptors, String topic) {
        this.interceptors = List.copyOf(interceptors);
        this.topic = topic;
    }

    boolean isEmpty() {
        return interceptors.isEmpty();
    }

    /** Each interceptor judges the original message, and is given the previous one's result. */
    Message<?> beforeSend(Producer<?> producer, Message<?> original) {
        Message<?> message = original;
        for (ProducerInterceptor interceptor : interceptors) {
            try {
                if (interceptor.eligible(original)) {
                    message = interceptor.beforeSend(producer, message);
                }
            } catch (Throwable e) {
                warn(interceptor, "beforeSend", e);
            }
        }
        return message;
    }

    void afterSend(Producer<?> producer, Message<?> message, @Nullable MessageId id, @Nullable Throwable failure) {
        if (id != null) {
            OutgoingMessage.setId(message, id);
        }
        for (ProducerInterceptor interceptor : interceptors) {
            try {
                if (interceptor.eligible(message)) {
                    interceptor.onSendAcknowledgement(producer, message, id, failure);
                }
            } catch (Throwable e) {
                warn(interceptor, "onSendAcknowledgement", e);
            }
        }
    }

    void close() {
        for (ProducerInterceptor interceptor : interceptors) {
            try {
                interceptor.close();
            } catch (Throwable e) {
                warn(interceptor, "close", e);
            }
        }
    }

    private void warn(ProducerInterceptor interceptor, String method, Throwable e) {
        LOG.warn("{}.{} failed for '{}'", interceptor.getClass().getName(), method, topic, e);
    }
}
