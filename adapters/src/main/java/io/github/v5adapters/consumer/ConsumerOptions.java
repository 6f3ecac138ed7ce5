package io.github.v5adapters.consumer;

import io.github.v5adapters.internal.Internal;
import java.time.Duration;
import java.util.List;
import org.apache.pulsar.client.api.BatchReceivePolicy;
import org.apache.pulsar.client.api.ConsumerInterceptor;
import org.apache.pulsar.client.api.DeadLetterPolicy;
import org.apache.pulsar.client.api.MessageListener;
import org.apache.pulsar.client.api.MessageListenerExecutor;
import org.apache.pulsar.client.api.RedeliveryBackoff;
import org.apache.pulsar.client.api.SubscriptionType;
import org.jspecify.annotations.Nullable;

/**
 * The v4 settings that the consumer adapter carries out itself, in place of V5.
 *
 * @param batchPolicy a policy with a limit on the number of messages
 * @param ackTimeout zero for none
 * @param withholdUndecrypted whether a message that is still encrypted stays unacknowledged and is not handed out
 * @param contextLoader the context class loader of the threads that call the application
 */
@Internal
public record ConsumerOptions<T>(
        String subscription,
        String consumerName,
        SubscriptionType type,
        BatchReceivePolicy batchPolicy,
        RedeliveryBackoff nackBackoff,
        Duration ackTimeout,
        Duration ackTimeoutTick,
        RedeliveryBackoff ackTimeoutBackoff,
        @Nullable DeadLetterPolicy deadLetterPolicy,
        @Nullable MessageListener<T> listener,
        @Nullable MessageListenerExecutor listenerExecutor,
        List<ConsumerInterceptor<T>> interceptors,
        boolean startPaused,
        boolean withholdUndecrypted,
        @Nullable ClassLoader contextLoader) {

    boolean allowsCumulativeAcks() {
        return type == SubscriptionType.Exclusive || type == SubscriptionType.Failover;
    }
}
