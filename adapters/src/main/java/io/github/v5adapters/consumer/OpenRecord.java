package io.github.v5adapters.consumer;

import io.github.v5adapters.message.MessageView;
import io.github.v5adapters.source.Delivery;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.pulsar.client.api.MessageId;
import org.jspecify.annotations.Nullable;

/** A message that a consumer has received and not yet settled. The monitor of its {@link Feed} guards it. */
final class OpenRecord<T> implements Inbox.Taken<T> {
    /** About what a message and its book-keeping take on the heap, beside the payload. */
    private static final int OVERHEAD_BYTES = 1024;

    enum State {
        /** On its way to the application, for the first time or again. */
        READY,
        /** With the application. Only such a record is covered by a cumulative ack of a later one. */
        HELD,
        /** Nacked or timed out, and waiting for its redelivery or for the dead letter topic. */
        WAITING,
        SETTLED
    }

    private final Feed<T> feed;
    final Delivery<T> delivery;
    final long weight;

    /** An earlier delivery of the same message that was still open when the broker sent this one. */
    @Nullable
    OpenRecord<T> earlier;

    MessageView<T> message;
    State state = State.READY;

    /** Counts hand-outs, so it gives the order in which the application received the records. */
    long number;

    long handedOutNanos;

    @Nullable
    Future<?> timer;

    OpenRecord(Feed<T> feed, Delivery<T> delivery, MessageView<T> message) {
        this.feed = feed;
        this.delivery = delivery;
        this.message = message;
        weight = (long) message.size() + OVERHEAD_BYTES;
    }

    /** A position names its ledger, so it identifies a message across segments and topics. */
    MessageId position() {
        return message.position();
    }

    /** Gives every delivery of this message the same outcome. */
    void settle(Consumer<Delivery<T>> outcome) {
        for (OpenRecord<T> copy = this; copy != null; copy = copy.earlier) {
            copy.state = State.SETTLED;
            copy.stopTimer();
            outcome.accept(copy.delivery);
        }
    }

    void stopTimer() {
        if (timer != null) {
            timer.cancel(false);
            timer = null;
        }
    }

    @Override
    public MessageView<T> message() {
        return message;
    }

    @Override
    public void handOut() {
        feed.handOut(this);
    }

    @Override
    public void putBack() {
        feed.putBack(this);
    }
}
