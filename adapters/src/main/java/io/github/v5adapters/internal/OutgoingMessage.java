package io.github.v5adapters.internal;

import java.nio.ByteBuffer;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.impl.MessageImpl;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.jspecify.annotations.Nullable;

/**
 * An encoded message on its way out, and its form for v4's interceptors, which cast it to Pulsar's own class.
 *
 * @param payload null for a null value
 */
@SuppressWarnings("ArrayRecordComponent") // never compared, and a copy of each payload would be waste
public record OutgoingMessage(
        Schema<?> schema,
        @Nullable String key,
        byte @Nullable [] payload,
        @Nullable MessageFields fields) {

    /** Returns the size of the payload. */
    public int size() {
        return payload == null ? 0 : payload.length;
    }

    /** Returns the message as v4 shows it to an interceptor. */
    public Message<?> toV4(String topic) {
        MessageMetadata metadata = new MessageMetadata();
        if (key != null) {
            metadata.setPartitionKey(key);
        }
        if (payload == null) {
            metadata.setNullValue(true);
        }
        if (fields != null) {
            fields.writeTo(metadata);
        }
        return MessageImpl.create(metadata, ByteBuffer.wrap(payload == null ? new byte[0] : payload), schema, topic);
    }

    /**
     * Reads what an interceptor returned, which must be Pulsar's own class, as in v4.
     *
     * @param fallback the schema for a message that has none
     */
    public static OutgoingMessage of(Message<?> message, Schema<?> fallback) {
        MessageImpl<?> own = (MessageImpl<?>) message;
        MessageMetadata metadata = own.getMessageBuilder();
        byte[] payload = null;
        if (!metadata.isNullValue()) {
            // getData() can consume the buffer, which interceptors read again when the send ends.
            payload = new byte[own.getDataBuffer().readableBytes()];
            own.getDataBuffer().getBytes(own.getDataBuffer().readerIndex(), payload);
        }
        Schema<?> schema = own.getSchemaInternal();
        return new OutgoingMessage(
                schema != null ? schema : fallback, message.getKey(), payload, MessageFields.of(metadata));
    }

    /** Gives an interceptor's message the id that its send returned. */
    public static void setId(Message<?> message, MessageId id) {
        ((MessageImpl<?>) message).setMessageId(id);
    }
}
