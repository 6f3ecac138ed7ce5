package io.github.v5adapters.consumer;

import org.apache.pulsar.client.api.PulsarClientException;

/** The errors of v4 methods that V5 cannot serve. */
final class Refusal {
    private Refusal() {}

    static PulsarClientException of(String what, String topic, String reason, String wayOut) {
        return new PulsarClientException.NotSupportedException(
                what + " is not supported on '" + topic + "', because " + reason + ": " + wayOut + ".");
    }

    static PulsarClientException consumerSeek(String topic) {
        return of(
                "seek",
                topic,
                "V5 consumers cannot move",
                "call PulsarAdmin.scalableTopics().seekSubscription(topic, subscription, timestamp)");
    }

    static PulsarClientException readerSeek(String topic) {
        return of(
                "seek",
                topic,
                "one id or time is no position in a topic of several segments",
                "resume V5's CheckpointConsumer from a Checkpoint");
    }

    static PulsarClientException unsubscribe(String topic) {
        return of(
                "unsubscribe",
                topic,
                "the subscription spans every segment",
                "close its consumers, and call PulsarAdmin.scalableTopics().deleteSubscription(topic, subscription)");
    }

    static PulsarClientException reconsumeLater(String topic) {
        return of(
                "reconsumeLater",
                topic,
                "V5 has no retry topics",
                "use negativeAcknowledge with a negativeAckRedeliveryBackoff and a deadLetterPolicy");
    }

    static PulsarClientException lastMessageIds(String topic) {
        return of(
                "getLastMessageIds",
                topic,
                "the ids of different segments have no order",
                "use Reader.hasMessageAvailable(), or the backlog from PulsarAdmin.scalableTopics().getStats(topic)");
    }
}
