package io.github.v5adapters.producer;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.internal.MessageFields;
import java.io.Serial;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.jspecify.annotations.Nullable;

/**
 * v4's message builder. For one thread at a time.
 *
 * <p>It never hands itself to another object, and keeps the rarer fields apart, so that the JIT compiler can do without
 * allocating it.
 */
final class MessageBuilderAdapter<T> implements TypedMessageBuilder<T> {
    @Serial
    private static final long serialVersionUID = 1;

    /** The cluster list that tells the broker not to replicate. */
    private static final List<String> LOCAL_ONLY = List.of("__local__");

    // Serializable only because the interface is. Like v4's builder, it stores nothing.
    private final transient Sender sender;
    private final transient Schema<T> schema;
    private final transient @Nullable V5TransactionAdapter transaction;
    private transient @Nullable String key;
    private transient @Nullable T value;
    private transient @Nullable MessageFields fields;

    MessageBuilderAdapter(Sender sender, Schema<T> schema, @Nullable V5TransactionAdapter transaction) {
        this.sender = sender;
        this.schema = schema;
        this.transaction = transaction;
    }

    @Override
    public MessageId send() throws PulsarClientException {
        return sender.await(sendAsync());
    }

    @Override
    public CompletableFuture<MessageId> sendAsync() {
        return sender.send(schema, transaction, key, value, fields);
    }

    @Override
    public TypedMessageBuilder<T> key(@Nullable String key) {
        this.key = key;
        return this;
    }

    @Override
    public TypedMessageBuilder<T> keyBytes(byte @Nullable [] key) {
        if (key != null) {
            throw Refusals.keyBytes();
        }
        return key(null);
    }

    @Override
    public TypedMessageBuilder<T> orderingKey(byte[] orderingKey) {
        throw Refusals.orderingKey();
    }

    @Override
    public TypedMessageBuilder<T> value(@Nullable T value) {
        this.value = value;
        return this;
    }

    @Override
    public TypedMessageBuilder<T> property(@Nullable String name, @Nullable String value) {
        if (name == null) {
            throw new IllegalArgumentException("A property's name must not be null.");
        }
        if (value == null) {
            throw new IllegalArgumentException("The value of property '" + name + "' must not be null.");
        }
        fields().put(name, value);
        return this;
    }

    @Override
    public TypedMessageBuilder<T> properties(Map<String, String> properties) {
        for (Map.Entry<String, String> property : properties.entrySet()) {
            property(property.getKey(), property.getValue());
        }
        return this;
    }

    @Override
    public TypedMessageBuilder<T> eventTime(long timestamp) {
        fields().eventTime = Instant.ofEpochMilli(timestamp);
        return this;
    }

    @Override
    public TypedMessageBuilder<T> sequenceId(long sequenceId) {
        if (sequenceId < 0) {
            throw new IllegalArgumentException("sequenceId must not be negative, but is " + sequenceId + ".");
        }
        fields().sequenceId = sequenceId;
        return this;
    }

    @Override
    public TypedMessageBuilder<T> replicationClusters(List<String> clusters) {
        fields().replicationClusters = List.copyOf(requireNonNull(clusters, "clusters"));
        return this;
    }

    @Override
    public TypedMessageBuilder<T> disableReplication() {
        return replicationClusters(LOCAL_ONLY);
    }

    @Override
    public TypedMessageBuilder<T> deliverAt(long timestamp) {
        fields().deliverAt = Instant.ofEpochMilli(timestamp);
        return this;
    }

    @Override
    public TypedMessageBuilder<T> deliverAfter(long delay, TimeUnit unit) {
        return deliverAt(System.currentTimeMillis() + unit.toMillis(delay));
    }

    @Override
    @SuppressWarnings("unchecked") // as in v4, an element of another type fails where it is used
    public TypedMessageBuilder<T> loadConf(Map<String, Object> config) {
        for (Map.Entry<String, Object> setting : config.entrySet()) {
            switch (setting.getKey()) {
                case CONF_KEY -> key(valueOf(setting, String.class));
                case CONF_PROPERTIES -> properties(valueOf(setting, Map.class));
                case CONF_EVENT_TIME -> eventTime(valueOf(setting, Long.class));
                case CONF_SEQUENCE_ID -> sequenceId(valueOf(setting, Long.class));
                case CONF_REPLICATION_CLUSTERS -> replicationClusters(valueOf(setting, List.class));
                case CONF_DELIVERY_AFTER_SECONDS -> deliverAfter(valueOf(setting, Long.class), TimeUnit.SECONDS);
                case CONF_DELIVERY_AT -> deliverAt(valueOf(setting, Long.class));
                case CONF_DISABLE_REPLICATION -> {
                    if (valueOf(setting, Boolean.class)) {
                        disableReplication();
                    }
                }
                default ->
                    throw new RuntimeException("'" + setting.getKey()
                            + "' is not a message setting: use the CONF_ constants of TypedMessageBuilder.");
            }
        }
        return this;
    }

    /** Throws what v4 throws: a plain {@link RuntimeException}, also for an {@code Integer} in place of a long. */
    private static <V> V valueOf(Map.Entry<String, Object> setting, Class<V> type) {
        Object value = requireNonNull(setting.getValue(), setting.getKey());
        if (!type.isInstance(value)) {
            throw new RuntimeException("The message setting '" + setting.getKey() + "' must be a " + type.getName()
                    + ", but is a " + value.getClass().getName() + ".");
        }
        return type.cast(value);
    }

    private MessageFields fields() {
        if (fields == null) {
            fields = new MessageFields();
        }
        return fields;
    }
}
