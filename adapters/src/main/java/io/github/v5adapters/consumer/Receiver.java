package io.github.v5adapters.consumer;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.consumer.Inbox.Taken;
import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.internal.Threads;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.pulsar.client.api.BatchReceivePolicy;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageListenerExecutor;
import org.apache.pulsar.client.api.Messages;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Every v4 form of receiving, for consumers and readers. Blocking forms run on their caller's thread. Futures and the
 * listener are served in order by one thread, which exists only while it has work.
 */
final class Receiver<T> {
    private static final Logger LOG = LoggerFactory.getLogger(Receiver.class);

    /** The most messages that wait in an application's listener executor. */
    private static final int MAX_QUEUED_LISTENER_CALLS = 1_000;

    private final String topic;
    private final Intake<T> intake;
    private final UnaryOperator<Message<T>> beforeConsume;
    private final boolean hasListener;
    private final Executor dispatcher;
    private final Set<PendingReceive<?>> pending = ConcurrentHashMap.newKeySet();

    Receiver(
            String topic,
            List<? extends Inbox<T>> inboxes,
            UnaryOperator<Message<T>> beforeConsume,
            boolean hasListener,
            @Nullable ClassLoader contextLoader) {
        this.topic = topic;
        this.beforeConsume = beforeConsume;
        this.hasListener = hasListener;
        intake = new Intake<>(inboxes);
        dispatcher = Threads.single("receiver", contextLoader);
    }

    @Nullable
    Message<T> receive(long timeoutNanos) throws PulsarClientException {
        requireNoListener();
        try {
            Taken<T> taken = intake.take(timeoutNanos, () -> false);
            return taken == null ? null : handOut(taken);
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    Messages<T> receiveBatch(BatchReceivePolicy policy) throws PulsarClientException {
        requireNoListener();
        try {
            return handOutAll(intake.takeBatch(policy, System.nanoTime(), () -> false));
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    CompletableFuture<Message<T>> receiveAsync() {
        return later(
                givenUp -> {
                    Taken<T> taken = intake.take(Intake.FOREVER, givenUp);
                    return taken == null ? List.of() : List.of(taken);
                },
                taken -> handOut(taken.get(0)));
    }

    CompletableFuture<Messages<T>> receiveBatchAsync(BatchReceivePolicy policy) {
        long start = System.nanoTime();
        return later(givenUp -> intake.takeBatch(policy, start, givenUp), this::handOutAll);
    }

    /** Feeds a listener until the close: in receive order, or else through the application's executor. */
    void listen(Consumer<Message<T>> listener, @Nullable MessageListenerExecutor executor) {
        dispatcher.execute(() -> {
            Semaphore queued = new Semaphore(MAX_QUEUED_LISTENER_CALLS);
            while (!intake.isClosed()) {
                try {
                    if (executor == null) {
                        call(listener, requireNonNull(intake.take(Intake.FOREVER, () -> false)));
                    } else if (queued.tryAcquire(1, TimeUnit.SECONDS)) {
                        submit(listener, executor, queued);
                    }
                } catch (InterruptedException e) {
                    LOG.debug("The listener of '{}' left its thread interrupted", topic, e);
                } catch (PulsarClientException e) {
                    if (!intake.isClosed()) {
                        LOG.error("The listener of '{}' gets no more messages: subscribe again.", topic, e);
                    }
                    return;
                }
            }
        });
    }

    void setPaused(boolean paused) {
        intake.setPaused(paused);
    }

    boolean isClosed() {
        return intake.isClosed();
    }

    /** Fails the receives that wait, and all later ones. */
    void close() {
        intake.close();
        pending.forEach(receive -> receive.completeExceptionally(Intake.alreadyClosed()));
    }

    private <R> CompletableFuture<R> later(Collector<T> collector, Function<List<Taken<T>>, R> result) {
        if (hasListener || intake.isClosed()) {
            return CompletableFuture.failedFuture(hasListener ? listenerIsSet() : Intake.alreadyClosed());
        }
        PendingReceive<R> receive = new PendingReceive<>();
        pending.add(receive);
        dispatcher.execute(() -> {
            try {
                List<Taken<T>> taken = receive.isDone() ? List.of() : collector.collect(receive::isDone);
                if (receive.claim()) {
                    receive.deliver(result.apply(taken));
                } else {
                    Intake.putBack(taken);
                }
            } catch (PulsarClientException | InterruptedException | RuntimeException e) {
                receive.completeExceptionally(PulsarExceptions.toV4(e));
            } finally {
                pending.remove(receive);
            }
        });
        return receive;
    }

    private void submit(Consumer<Message<T>> listener, MessageListenerExecutor executor, Semaphore queued)
            throws PulsarClientException, InterruptedException {
        Taken<T> taken;
        try {
            taken = requireNonNull(intake.take(Intake.FOREVER, () -> false));
        } catch (InterruptedException e) {
            queued.release();
            throw e;
        }
        try {
            executor.execute(taken.message(), () -> {
                queued.release();
                call(listener, taken);
            });
        } catch (RuntimeException e) {
            taken.putBack();
            queued.release();
            LOG.warn("The listener executor of '{}' refused a message, which is offered again shortly.", topic, e);
            intake.rest();
        }
    }

    private void call(Consumer<Message<T>> listener, Taken<T> taken) {
        try {
            if (!intake.isClosed()) {
                listener.accept(handOut(taken));
            }
        } catch (Throwable e) { // as in v4, nothing that a listener throws ends the consumer
            LOG.error("The listener threw on {}, which stays unacknowledged.", taken.message(), e);
        }
    }

    private Message<T> handOut(Taken<T> taken) {
        Message<T> message = taken.message();
        taken.handOut();
        return beforeConsume.apply(message);
    }

    private Messages<T> handOutAll(List<Taken<T>> batch) {
        List<Message<T>> messages = new ArrayList<>(batch.size());
        batch.forEach(taken -> messages.add(handOut(taken)));
        return new Batch<>(messages);
    }

    private void requireNoListener() throws PulsarClientException {
        if (hasListener) {
            throw listenerIsSet();
        }
    }

    private PulsarClientException listenerIsSet() {
        return new PulsarClientException.InvalidConfigurationException(
                "Cannot receive from '" + topic + "', whose messages go to a listener: use one or the other.");
    }

    private static PulsarClientException interrupted(InterruptedException e) {
        Thread.currentThread().interrupt();
        return new PulsarClientException(e);
    }

    private interface Collector<T> {
        List<Taken<T>> collect(BooleanSupplier givenUp) throws PulsarClientException, InterruptedException;
    }

    private record Batch<T>(List<Message<T>> messages) implements Messages<T> {
        @Override
        public int size() {
            return messages.size();
        }

        @Override
        public Iterator<Message<T>> iterator() {
            return messages.iterator();
        }
    }
}
