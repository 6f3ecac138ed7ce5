package io.github.v5adapters.message;

import io.github.v5adapters.internal.Internal;
import io.github.v5adapters.internal.SegmentPosition;
import io.github.v5adapters.internal.V4Messages;
import java.util.Map;
import java.util.Optional;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.api.EncryptionContext;

/**
 * A received V5 message as a v4 one. It names the scalable topic in place of the segment, decodes nothing until asked,
 * and lets go of the delivered id, whose size grows with the number of segments.
 *
 * @hidden
 */
@Internal
public final class MessageView<T> implements Message<T> {
    private final Message<T> stored;
    private final String topic;
    private final long segment;
    private final int redeliveryCount;

    private MessageView(Message<T> stored, String topic, long segment, int redeliveryCount) {
        this.stored = stored;
        this.topic = topic;
        this.segment = segment;
        this.redeliveryCount = redeliveryCount;
    }

    /** Views a message of a consumer on {@code consumerTopic}. A namespace consumer's messages name their own. */
    public static <T> MessageView<T> of(org.apache.pulsar.client.api.v5.Message<T> message, String consumerTopic) {
        Message<T> stored = V4Messages.inside(message);
        SegmentPosition at = SegmentPosition.of(message.id());
        String topic = at.topic();
        return new MessageView<>(
                stored, topic != null ? topic : consumerTopic, at.segment(), stored.getRedeliveryCount());
    }

    /** Returns this message under another name of its topic. */
    public MessageView<T> named(String otherTopic) {
        return topic.equals(otherTopic) ? this : new MessageView<>(stored, otherTopic, segment, redeliveryCount);
    }

    /** Returns this message as it is delivered once more. */
    public MessageView<T> redelivered() {
        return new MessageView<>(stored, topic, segment, redeliveryCount + 1);
    }

    public long segment() {
        return segment;
    }

    /** Returns the classic id within the segment. */
    public MessageId position() {
        return stored.getMessageId();
    }

    @Override
    public MessageId getMessageId() {
        return MessageIds.of(new SegmentPosition(topic, segment, position()));
    }

    @Override
    public String getTopicName() {
        return topic;
    }

    @Override
    public int getRedeliveryCount() {
        return redeliveryCount;
    }

    @Override
    public Map<String, String> getProperties() {
        return stored.getProperties();
    }

    @Override
    public boolean hasProperty(String name) {
        return stored.hasProperty(name);
    }

    @Override
    public String getProperty(String name) {
        return stored.getProperty(name);
    }

    @Override
    public byte[] getData() {
        return stored.getData();
    }

    @Override
    public int size() {
        return stored.size();
    }

    @Override
    public T getValue() {
        return stored.getValue();
    }

    @Override
    public long getPublishTime() {
        return stored.getPublishTime();
    }

    @Override
    public long getEventTime() {
        return stored.getEventTime();
    }

    @Override
    public long getSequenceId() {
        return stored.getSequenceId();
    }

    @Override
    public String getProducerName() {
        return stored.getProducerName();
    }

    @Override
    public boolean hasKey() {
        return stored.hasKey();
    }

    @Override
    public String getKey() {
        return stored.getKey();
    }

    @Override
    public boolean hasBase64EncodedKey() {
        return stored.hasBase64EncodedKey();
    }

    @Override
    public byte[] getKeyBytes() {
        return stored.getKeyBytes();
    }

    @Override
    public boolean hasOrderingKey() {
        return stored.hasOrderingKey();
    }

    @Override
    public byte[] getOrderingKey() {
        return stored.getOrderingKey();
    }

    @Override
    public Optional<EncryptionContext> getEncryptionCtx() {
        return stored.getEncryptionCtx();
    }

    @Override
    public byte[] getSchemaVersion() {
        return stored.getSchemaVersion();
    }

    @Override
    public Optional<byte[]> getSchemaId() {
        return stored.getSchemaId();
    }

    @Override
    public Optional<Schema<?>> getReaderSchema() {
        return stored.getReaderSchema();
    }

    @Override
    public boolean isReplicated() {
        return stored.isReplicated();
    }

    @Override
    public String getReplicatedFrom() {
        return stored.getReplicatedFrom();
    }

    @Override
    public void release() {
        stored.release();
    }

    @Override
    public boolean hasBrokerPublishTime() {
        return stored.hasBrokerPublishTime();
    }

    @Override
    public Optional<Long> getBrokerPublishTime() {
        return stored.getBrokerPublishTime();
    }

    @Override
    public boolean hasIndex() {
        return stored.hasIndex();
    }

    @Override
    public Optional<Long> getIndex() {
        return stored.getIndex();
    }

    @Override
    public String toString() {
        return "Message " + getMessageId() + " of " + topic;
    }
}
