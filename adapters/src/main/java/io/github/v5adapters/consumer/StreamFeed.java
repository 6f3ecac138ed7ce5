package io.github.v5adapters.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.v5adapters.source.Delivery;
import io.github.v5adapters.source.V5Source;
import java.util.List;
import java.util.OptionalLong;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.client.api.v5.StreamConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A topic under an Exclusive, Failover or Key_Shared subscription. A stream has no nack, so a record is delivered again
 * from memory while it stays unacknowledged.
 *
 * <p>The source acks on checkpoints, which this class commits shortly after each ack. That lets it serve an application
 * that acknowledges rarely and only cumulatively. At the bound, the older half of its records is <em>folded</em>: they
 * are completed, so that the source keeps only one position for each segment, and commits stop until a cumulative ack
 * covers them all. Folded records cannot be told apart, so an application that acknowledges one by one waits instead.
 */
final class StreamFeed<T> extends Feed<T> {
    private static final Logger LOG = LoggerFactory.getLogger(StreamFeed.class);
    private static final long COMMIT_DELAY_MILLIS = 10;

    private final StreamConsumer<T> consumer;

    private boolean mayFold;

    /** The number of the last folded record while a cumulative ack has yet to cover it, and else 0. */
    private long foldedThrough;

    private boolean commitScheduled;
    private long checkpoint;

    StreamFeed(FeedContext<T> context, String topic, StreamConsumer<T> consumer) {
        super(
                context,
                topic,
                V5Source.stream(consumer, cause -> LOG.error("The consumer of '{}' has failed.", topic, cause))
                        .maxInFlight(MAX_IN_FLIGHT)
                        .ackOnCheckpoint()
                        .build());
        this.consumer = consumer;
        mayFold = options.allowsCumulativeAcks();
    }

    @Override
    synchronized boolean acknowledge(MessageId position, @Nullable Transaction transaction)
            throws PulsarClientException {
        requireNoTransaction(transaction);
        OpenRecord<T> record = open.get(position);
        if (record != null) {
            mayFold = false;
            complete(List.of(record));
        }
        return record != null;
    }

    @Override
    synchronized boolean acknowledgeThrough(MessageId position, @Nullable Transaction transaction)
            throws PulsarClientException {
        requireNoTransaction(transaction);
        OptionalLong found = open.numberOf(position);
        if (found.isEmpty()) {
            return false;
        }
        long number = found.getAsLong();
        if (number >= foldedThrough) {
            foldedThrough = 0;
        }
        OpenRecord<T> named = open.get(position);
        if (named != null) {
            complete(List.of(named));
        }
        complete(open.heldWhile(record -> record.number < number));
        return true;
    }

    /** A stream cannot acknowledge what it has not delivered. If the message is still unacknowledged, it will come. */
    @Override
    synchronized void acknowledgeUnknown(MessageId id, @Nullable Transaction transaction) throws PulsarClientException {
        if (foldedThrough != 0) {
            throw new PulsarClientException.NotAllowedException("Cannot acknowledge " + id + " of '" + topic
                    + "': the consumer held over " + (MAX_OPEN_BYTES >> 20) + " MiB unacknowledged, and no longer tells"
                    + " the oldest messages apart. Acknowledge a recent message cumulatively.");
        }
    }

    @Override
    void redeliver(OpenRecord<T> record) {
        record.message = record.message.redelivered();
        enqueue(record);
    }

    @Override
    void tryToMakeRoom() {
        if (mayFold) {
            commit();
            long[] toShed = {open.weight() / 2};
            List<OpenRecord<T>> oldest = open.heldWhile(record -> {
                boolean more = toShed[0] > 0;
                toShed[0] -= record.weight;
                return more;
            });
            if (!oldest.isEmpty()) {
                foldedThrough = oldest.get(oldest.size() - 1).number;
                settle(oldest, Delivery::complete);
            }
        }
    }

    @Override
    void completed() {
        if (!commitScheduled) {
            commitScheduled = true;
            var unused = timer.schedule(this::commit, COMMIT_DELAY_MILLIS, MILLISECONDS);
        }
    }

    @Override
    void closing() {
        commit();
    }

    @Override
    Object v5() {
        return consumer;
    }

    private synchronized void commit() {
        commitScheduled = false;
        if (foldedThrough == 0) {
            source.snapshot(++checkpoint);
            source.commit(checkpoint);
        }
    }

    private void requireNoTransaction(@Nullable Transaction transaction) throws PulsarClientException {
        if (transaction != null) {
            throw Refusal.of(
                    "An ack in a transaction",
                    topic,
                    "a stream acknowledges whole prefixes, apart from any transaction",
                    "use a Shared subscription");
        }
    }
}
