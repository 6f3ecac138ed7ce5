package io.github.v5adapters.internal;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.v5.async.AsyncMessageBuilder;
import org.apache.pulsar.common.api.proto.MessageMetadata;
import org.jspecify.annotations.Nullable;

/** What an outgoing message may have beside its key and value. Null means unset. For one thread at a time. */
public final class MessageFields {
    public @Nullable Map<String, String> properties;
    public @Nullable Instant eventTime;
    public @Nullable Long sequenceId;
    public @Nullable Instant deliverAt;
    public @Nullable List<String> replicationClusters;

    /** Sets one property. */
    public void put(String name, String value) {
        if (properties == null) {
            properties = new HashMap<>();
        }
        properties.put(name, value);
    }

    /** Returns a copy that later changes do not reach. */
    public MessageFields copy() {
        MessageFields copy = new MessageFields();
        copy.properties = properties == null ? null : new HashMap<>(properties);
        copy.eventTime = eventTime;
        copy.sequenceId = sequenceId;
        copy.deliverAt = deliverAt;
        copy.replicationClusters = replicationClusters;
        return copy;
    }

    /** Sets the fields on a V5 message. */
    public void writeTo(AsyncMessageBuilder<?> message) {
        if (properties != null) {
            message.properties(properties);
        }
        if (eventTime != null) {
            message.eventTime(eventTime);
        }
        if (sequenceId != null) {
            message.sequenceId(sequenceId);
        }
        if (deliverAt != null) {
            message.deliverAt(deliverAt);
        }
        if (replicationClusters != null) {
            message.replicationClusters(replicationClusters);
        }
    }

    void writeTo(MessageMetadata metadata) {
        if (properties != null) {
            properties.forEach(
                    (name, value) -> metadata.addProperty().setKey(name).setValue(value));
        }
        if (eventTime != null) {
            metadata.setEventTime(eventTime.toEpochMilli());
        }
        if (sequenceId != null) {
            metadata.setSequenceId(sequenceId);
        }
        if (deliverAt != null) {
            metadata.setDeliverAtTime(deliverAt.toEpochMilli());
        }
        if (replicationClusters != null) {
            metadata.addAllReplicateTos(replicationClusters);
        }
    }

    static MessageFields of(MessageMetadata metadata) {
        MessageFields fields = new MessageFields();
        metadata.getPropertiesList().forEach(property -> fields.put(property.getKey(), property.getValue()));
        fields.eventTime = metadata.hasEventTime() ? Instant.ofEpochMilli(metadata.getEventTime()) : null;
        fields.sequenceId = metadata.hasSequenceId() ? metadata.getSequenceId() : null;
        fields.deliverAt = metadata.hasDeliverAtTime() ? Instant.ofEpochMilli(metadata.getDeliverAtTime()) : null;
        fields.replicationClusters =
                metadata.getReplicateTosCount() > 0 ? List.copyOf(metadata.getReplicateTosList()) : null;
        return fields;
    }
}
