package io.github.v5adapters.consumer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.v5adapters.internal.Internal;
import io.github.v5adapters.internal.PulsarExceptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.ReaderInterceptor;
import org.apache.pulsar.client.api.ReaderListener;
import org.apache.pulsar.client.api.TopicMessageId;
import org.apache.pulsar.client.api.v5.CheckpointConsumer;
import org.jspecify.annotations.Nullable;

/** A v4 reader over one V5 checkpoint consumer for each of its topics. Any thread may call it. */
@Internal
public final class V5ReaderAdapter<T> implements Reader<T> {
    private final String topic;
    private final List<ReaderInbox<T>> inboxes;
    private final Interceptors<ReaderInterceptor<T>> interceptors;
    private final Receiver<T> receiver;
    private final Closing closing = new Closing();

    /**
     * Takes over checkpoint consumers, given by the names of their topics.
     *
     * @param contextLoader the context class loader of the thread that calls the application
     */
    public V5ReaderAdapter(
            Map<String, CheckpointConsumer<T>> consumers,
            List<ReaderInterceptor<T>> interceptors,
            @Nullable ReaderListener<T> listener,
            @Nullable ClassLoader contextLoader) {
        topic = String.join(",", consumers.keySet());
        inboxes = consumers.entrySet().stream()
                .map(entry -> new ReaderInbox<>(entry.getKey(), entry.getValue()))
                .toList();
        this.interceptors = new Interceptors<>(interceptors);
        receiver = new Receiver<>(topic, inboxes, this::beforeRead, listener != null, contextLoader);
        if (listener != null) {
            receiver.listen(message -> listener.received(this, message), null);
        }
    }

    private Message<T> beforeRead(Message<T> message) {
        return interceptors.map(message, (interceptor, current) -> interceptor.beforeRead(this, current));
    }

    /** Returns a future that ends when this reader has closed. */
    public CompletableFuture<Void> whenClosed() {
        return closing.done();
    }

    @Override
    public String getTopic() {
        return topic;
    }

    @Override
    public Message<T> readNext() throws PulsarClientException {
        return requireNonNull(receiver.receive(Intake.FOREVER));
    }

    @Override
    public @Nullable Message<T> readNext(int timeout, TimeUnit unit) throws PulsarClientException {
        return receiver.receive(unit.toNanos(timeout));
    }

    @Override
    public CompletableFuture<Message<T>> readNextAsync() {
        return receiver.receiveAsync();
    }

    @Override
    public boolean hasMessageAvailable() throws PulsarClientException {
        return PulsarExceptions.await(anyHasMessage());
    }

    @Override
    public CompletableFuture<Boolean> hasMessageAvailableAsync() {
        return PulsarExceptions.mapped(anyHasMessage());
    }

    private CompletableFuture<Boolean> anyHasMessage() {
        CompletableFuture<Boolean> any =
                receiver.isClosed() ? failedFuture(Intake.alreadyClosed()) : completedFuture(false);
        for (ReaderInbox<T> inbox : inboxes) {
            any = any.thenCompose(found -> found ? completedFuture(true) : inbox.hasMessage());
        }
        return any;
    }

    /** A scalable topic cannot be terminated, and V5 follows a classic one that is, since that is how it migrates. */
    @Override
    public boolean hasReachedEndOfTopic() {
        return false;
    }

    @Override
    public boolean isConnected() {
        return !receiver.isClosed() && inboxes.stream().allMatch(ReaderInbox::isConnected);
    }

    @Override
    public void close() throws PulsarClientException {
        PulsarExceptions.await(closeAsync());
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        List<AutoCloseable> parts = new ArrayList<>(inboxes);
        parts.add(() -> interceptors.tell(ReaderInterceptor::close));
        return closing.begin(receiver::close, parts);
    }

    @Override
    public void seek(MessageId id) throws PulsarClientException {
        throw Refusal.readerSeek(topic);
    }

    @Override
    public CompletableFuture<Void> seekAsync(MessageId id) {
        return failedFuture(Refusal.readerSeek(topic));
    }

    @Override
    public void seek(long timestamp) throws PulsarClientException {
        throw Refusal.readerSeek(topic);
    }

    @Override
    public CompletableFuture<Void> seekAsync(long timestamp) {
        return failedFuture(Refusal.readerSeek(topic));
    }

    @Override
    public void seek(Function<String, Object> positions) throws PulsarClientException {
        throw Refusal.readerSeek(topic);
    }

    @Override
    public CompletableFuture<Void> seekAsync(Function<String, Object> positions) {
        return failedFuture(Refusal.readerSeek(topic));
    }

    @Override
    public List<TopicMessageId> getLastMessageIds() throws PulsarClientException {
        throw Refusal.lastMessageIds(topic);
    }

    @Override
    public CompletableFuture<List<TopicMessageId>> getLastMessageIdsAsync() {
        return failedFuture(Refusal.lastMessageIds(topic));
    }

    @Override
    public String toString() {
        return "Reader of '" + topic + "'";
    }
}
