package io.github.v5adapters.producer;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.v5adapters.internal.MessageFields;
import io.github.v5adapters.internal.OutgoingMessage;
import io.github.v5adapters.internal.ProducerHost;
import io.github.v5adapters.internal.ProducerSettings;
import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.producer.SendLedger.Listener;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.EncodeData;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.v5.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * The way of a message: schema, transaction, interceptors, the limit on pending sends, and then the main channel or the
 * schema switch. Any thread may call it.
 */
final class Sender {
    private final Producer<?> owner;
    private final String topic;
    private final Schema<?> mainSchema;
    private final WireSchema mainWireSchema;
    private final ProducerSettings settings;
    private final ProducerHost host;
    private final SchemaSwitch schemaSwitch;
    private final SendLedger ledger;
    private final Interceptors interceptors;
    private final @Nullable Permits pendingLimit;

    Sender(
            Producer<?> owner,
            ChannelFactory<?> factory,
            SchemaSwitch schemaSwitch,
            SendLedger ledger,
            Interceptors interceptors) {
        this.owner = owner;
        this.topic = factory.topic();
        this.mainSchema = factory.schema();
        this.mainWireSchema = WireSchema.of(mainSchema);
        this.settings = factory.settings();
        this.host = factory.host();
        this.schemaSwitch = schemaSwitch;
        this.ledger = ledger;
        this.interceptors = interceptors;
        int limit = settings.maxPendingMessages();
        pendingLimit = limit == 0
                ? null
                : new Permits(
                        limit,
                        "The producer for '" + topic + "' has " + limit + " pending messages: wait for earlier sends, "
                                + "raise maxPendingMessages, or set blockIfQueueFull.");
    }

    /** Sends a message. As in v4, a value that the schema rejects throws here, and anything else fails the future. */
    <V> CompletableFuture<MessageId> send(
            Schema<V> schema,
            @Nullable V5TransactionAdapter transaction,
            @Nullable String key,
            @Nullable V value,
            @Nullable MessageFields fields) {
        byte[] payload = value == null ? null : encode(schema, value);
        if (isMain(schema)
                && transaction == null
                && pendingLimit == null
                && interceptors.isEmpty()
                && schemaSwitch.isIdle()) {
            return ledger.track(
                    schemaSwitch.sendDirectly(null, key, payload, fields), payload == null ? 0 : payload.length, null);
        }
        OutgoingMessage message = new OutgoingMessage(schema, key, payload, fields);
        return transaction == null
                ? intercept(message, null)
                : transaction.enlist(this, () -> intercept(message, transaction.v5()));
    }

    /** Waits for sends, without waiting out the batch delay. */
    <V extends @Nullable Object> V await(CompletableFuture<V> sends) throws PulsarClientException {
        hurry(sends);
        return PulsarExceptions.await(sends);
    }

    /** Keeps sends from waiting out the batch delay. */
    void hurry(CompletableFuture<?> sends) {
        schemaSwitch.hurry(sends);
    }

    /** Returns the future of a send that failed before it began. The barrier will know of it. */
    CompletableFuture<MessageId> refuse(Throwable failure) {
        return ledger.track(failedFuture(failure), 0, null);
    }

    /** Returns a schema's wire form, or null for the main channel's. Throws if V5 cannot carry it. */
    @Nullable
    WireSchema extraSchema(Schema<?> schema) {
        if (isMain(schema)) {
            return null;
        }
        WireSchema wire = WireSchema.of(schema);
        if (wire.equals(mainWireSchema)) {
            return null;
        }
        if (settings.exclusive()) {
            throw Refusals.secondSchemaWhenExclusive(topic);
        }
        return wire;
    }

    @SuppressWarnings("ReferenceEquality") // a shortcut: other instances are compared by their definition
    private boolean isMain(Schema<?> schema) {
        return schema == mainSchema;
    }

    private <V> byte[] encode(Schema<V> schema, V value) {
        EncodeData encoded = schema.encode(topic, value);
        if (encoded.hasSchemaId()) {
            throw Refusals.externalSchema();
        }
        return encoded.data();
    }

    private CompletableFuture<MessageId> intercept(OutgoingMessage message, @Nullable Transaction transaction) {
        if (interceptors.isEmpty()) {
            return admit(message, transaction, null);
        }
        Message<?> intercepted = interceptors.beforeSend(owner, message.toV4(topic));
        OutgoingMessage replacement = OutgoingMessage.of(intercepted, message.schema());
        Listener listener = (id, failure) -> interceptors.afterSend(owner, intercepted, id, failure);
        if (intercepted.hasOrderingKey() || intercepted.hasBase64EncodedKey()) {
            Throwable refusal = intercepted.hasOrderingKey() ? Refusals.orderingKey() : Refusals.keyBytes();
            return ledger.track(failedFuture(refusal), 0, listener);
        }
        return admit(replacement, transaction, listener);
    }

    private CompletableFuture<MessageId> admit(
            OutgoingMessage message, @Nullable Transaction transaction, @Nullable Listener listener) {
        Permits limit = pendingLimit;
        if (limit == null) {
            return ledger.track(route(message, transaction), message.size(), listener);
        }
        try {
            limit.acquire(1, mayBlock());
        } catch (PulsarClientException e) {
            return ledger.track(failedFuture(e), 0, listener);
        }
        return ledger.track(route(message, transaction), message.size(), (id, failure) -> {
            limit.release(1);
            if (listener != null) {
                listener.ended(id, failure);
            }
        });
    }

    private CompletableFuture<org.apache.pulsar.client.api.v5.MessageId> route(
            OutgoingMessage message, @Nullable Transaction transaction) {
        WireSchema extra;
        try {
            extra = extraSchema(message.schema());
        } catch (RuntimeException e) {
            return failedFuture(e); // an interceptor changed the schema
        }
        if (extra == null && schemaSwitch.isIdle()) {
            return schemaSwitch.sendDirectly(transaction, message.key(), message.payload(), message.fields());
        }
        if (extra != null && !settings.multiSchema()) {
            return failedFuture(new PulsarClientException.InvalidMessageException(
                    "The producer for '" + topic + "' takes only its own schema: use that, or set enableMultiSchema."));
        }
        return schemaSwitch.send(extra, transaction, message, mayBlock());
    }

    /** Room is made by the IO threads and the switch's worker, so their callbacks must not wait for it. */
    private boolean mayBlock() {
        return settings.blockIfQueueFull() && !host.onIoThread() && !schemaSwitch.onWorkerThread();
    }
}
