package io.github.v5adapters.consumer;

import io.github.v5adapters.message.MessageIds;
import io.github.v5adapters.producer.V5TransactionAdapter;
import io.github.v5adapters.source.V5Source;
import java.util.List;
import java.util.OptionalLong;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.client.api.v5.QueueConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A topic under a Shared subscription. The broker redelivers, to any consumer. The delay before that is kept here,
 * because V5 nacks by id and so applies a backoff as if no message had ever been redelivered.
 */
final class QueueFeed<T> extends Feed<T> {
    /** A queue's delivery wants a cause to fail with, and does nothing with it. */
    private final Exception nacked = new Exception("The application did not acknowledge the message");

    private final QueueConsumer<T> consumer;

    QueueFeed(FeedContext<T> context, String topic, QueueConsumer<T> consumer) {
        super(
                context,
                topic,
                V5Source.queue(consumer).maxInFlight(MAX_IN_FLIGHT).build());
        this.consumer = consumer;
    }

    @Override
    synchronized boolean acknowledge(MessageId position, @Nullable Transaction transaction)
            throws PulsarClientException {
        OpenRecord<T> record = open.get(position);
        if (record == null) {
            return false;
        }
        if (transaction == null) {
            complete(List.of(record));
        } else {
            V5Source.completeIn(record.delivery, v5(transaction));
            // A transaction takes one ack of a message, so any earlier deliveries of it just go back.
            settle(List.of(record), delivery -> delivery.fail(nacked));
        }
        return true;
    }

    /** Only for {@link SpringAcks}. */
    @Override
    synchronized boolean acknowledgeThrough(MessageId position, @Nullable Transaction transaction)
            throws PulsarClientException {
        OptionalLong last = open.numberOf(position);
        if (last.isEmpty()) {
            return false;
        }
        for (OpenRecord<T> record : open.heldWhile(held -> held.number <= last.getAsLong())) {
            acknowledge(record.position(), transaction);
        }
        return true;
    }

    /** As in v4, a message can be acknowledged by a consumer that never received it. */
    @Override
    void acknowledgeUnknown(MessageId id, @Nullable Transaction transaction) throws PulsarClientException {
        var v5Id = MessageIds.toV5(id).orElseThrow();
        if (transaction == null) {
            consumer.acknowledge(v5Id);
        } else {
            consumer.acknowledge(v5Id, v5(transaction));
        }
    }

    @Override
    void redeliver(OpenRecord<T> record) {
        settle(List.of(record), delivery -> delivery.fail(nacked));
    }

    @Override
    Object v5() {
        return consumer;
    }

    /** V5 drops the outcome of an ack, so one that cannot succeed must not reach it. */
    private org.apache.pulsar.client.api.v5.Transaction v5(Transaction transaction) throws PulsarClientException {
        V5TransactionAdapter own = V5TransactionAdapter.require(transaction, topic);
        if (own.getState() != Transaction.State.OPEN) {
            throw new PulsarClientException.NotAllowedException("Cannot acknowledge on '" + topic + "' in transaction "
                    + own.getTxnID() + ", which is " + own.getState() + ": start a new one.");
        }
        return own.v5();
    }
}
