package io.github.v5adapters.consumer;

import java.util.concurrent.ScheduledExecutorService;
import org.apache.pulsar.client.api.PulsarClient;

/**
 * What the topics of one consumer share.
 *
 * @param client makes dead letter producers
 */
record FeedContext<T>(
        ConsumerOptions<T> options, PulsarClient client, ScheduledExecutorService timer, Events<T> events) {}
