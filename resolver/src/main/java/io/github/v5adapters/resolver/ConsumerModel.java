package io.github.v5adapters.resolver;

/** The kind of V5 consumer that serves a component's subscription. */
public enum ConsumerModel {
    /** A {@code QueueConsumer}: unordered, with individual and negative acknowledgments. */
    QUEUE,
    /** A {@code StreamConsumer}: ordered per key, not per topic, with cumulative acknowledgments only. */
    STREAM
}
