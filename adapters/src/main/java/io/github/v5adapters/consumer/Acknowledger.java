package io.github.v5adapters.consumer;

import io.github.v5adapters.internal.SegmentPosition;
import io.github.v5adapters.internal.TopicNames;
import io.github.v5adapters.message.MessageIds;
import java.util.List;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the topic that an id belongs to, and passes its ack or nack on. Any thread may call it. */
final class Acknowledger<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Acknowledger.class);

    private final String topic;
    private final List<Feed<T>> feeds;
    private final ConsumerOptions<T> options;

    Acknowledger(String topic, List<Feed<T>> feeds, ConsumerOptions<T> options) {
        this.topic = topic;
        this.feeds = feeds;
        this.options = options;
    }

    void individual(MessageId id, @Nullable Transaction transaction) throws PulsarClientException {
        SegmentPosition at = locate(id);
        for (Feed<T> feed : feeds) {
            if (feed.acknowledge(at.position(), transaction)) {
                return;
            }
        }
        owner(at, id).acknowledgeUnknown(id, transaction);
    }

    void cumulative(MessageId id, @Nullable Transaction transaction) throws PulsarClientException {
        if (!options.allowsCumulativeAcks() && !SpringAcks.isCaller()) {
            throw new PulsarClientException.InvalidConfigurationException("Cannot acknowledge cumulatively on the "
                    + options.type() + " subscription of '" + topic + "': acknowledge each message.");
        }
        SegmentPosition at = locate(id);
        for (Feed<T> feed : feeds) {
            if (feed.acknowledgeThrough(at.position(), transaction)) {
                return;
            }
        }
        owner(at, id).acknowledgeUnknown(id, transaction);
    }

    void negative(MessageId id) {
        SegmentPosition at = MessageIds.positionOf(id);
        if (at == null) {
            throw new IllegalArgumentException(notOurs(id));
        }
        if (feeds.stream().noneMatch(feed -> feed.nack(at.position()))) {
            LOG.debug("The nacked message {} is not open on '{}'", id, topic);
        }
    }

    private SegmentPosition locate(MessageId id) throws PulsarClientException {
        SegmentPosition at = MessageIds.positionOf(id);
        if (at == null) {
            throw new PulsarClientException.NotAllowedException(notOurs(id));
        }
        return at;
    }

    private Feed<T> owner(SegmentPosition at, MessageId id) throws PulsarClientException {
        String named = at.topic();
        for (Feed<T> feed : feeds) {
            if (named == null
                    ? feeds.size() == 1
                    : TopicNames.scalable(named).equals(TopicNames.scalable(feed.topic))) {
                return feed;
            }
        }
        throw new PulsarClientException.NotAllowedException(notOurs(id));
    }

    private String notOurs(MessageId id) {
        return "The id " + id + " is not one of '" + topic
                + "': use that of a received message, or restore its bytes with MessageIds.fromByteArray.";
    }
}
