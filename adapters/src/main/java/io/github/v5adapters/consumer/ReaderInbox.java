package io.github.v5adapters.consumer;

import io.github.v5adapters.internal.Attachments;
import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.internal.ReceiveFailures;
import io.github.v5adapters.internal.SegmentReaders;
import io.github.v5adapters.message.MessageView;
import java.time.Duration;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.v5.CheckpointConsumer;
import org.jspecify.annotations.Nullable;

/** One topic of a reader. Any thread may call it. */
final class ReaderInbox<T> implements Inbox<T>, AutoCloseable {
    private final String topic;
    private final CheckpointConsumer<T> consumer;
    private final SegmentReaders segments;

    /** At most one message for each thread that looks ahead or gives up a read. */
    private final Deque<Taken<T>> putBack = new ConcurrentLinkedDeque<>();

    ReaderInbox(String topic, CheckpointConsumer<T> consumer) {
        this.topic = topic;
        this.consumer = consumer;
        segments = new SegmentReaders(consumer);
    }

    @Override
    public @Nullable Taken<T> take(Duration timeout) throws PulsarClientException, InterruptedException {
        Taken<T> taken = putBack.poll();
        if (taken != null) {
            return taken;
        }
        try {
            var message = consumer.receive(timeout);
            return message == null ? null : new Read(MessageView.of(message, topic));
        } catch (org.apache.pulsar.client.api.v5.PulsarClientException e) {
            throw ReceiveFailures.toV4(e);
        }
    }

    CompletableFuture<Boolean> hasMessage() {
        return peek().thenCompose(found -> found ? CompletableFuture.completedFuture(true) : segments.anyBehind())
                .thenCompose(found -> found ? CompletableFuture.completedFuture(true) : peek());
    }

    boolean isConnected() {
        return segments.anyConnected();
    }

    @Override
    public void close() throws PulsarClientException {
        Attachments.stop(consumer);
        PulsarExceptions.await(consumer.async().close());
    }

    private CompletableFuture<Boolean> peek() {
        try {
            Taken<T> next = take(Duration.ZERO);
            if (next != null) {
                next.putBack();
            }
            return CompletableFuture.completedFuture(next != null);
        } catch (PulsarClientException e) {
            return CompletableFuture.failedFuture(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return CompletableFuture.failedFuture(e);
        }
    }

    private final class Read implements Taken<T> {
        private final Message<T> message;

        Read(Message<T> message) {
            this.message = message;
        }

        @Override
        public Message<T> message() {
            return message;
        }

        @Override
        public void handOut() {} // a reader acknowledges nothing

        @Override
        public void putBack() {
            putBack.addFirst(this);
        }
    }
}
