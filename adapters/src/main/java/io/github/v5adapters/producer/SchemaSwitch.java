package io.github.v5adapters.producer;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.internal.MessageFields;
import io.github.v5adapters.internal.OutgoingMessage;
import io.github.v5adapters.internal.ProducerSettings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.v5.MessageId;
import org.apache.pulsar.client.api.v5.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * Sends messages of other schemas through extra channels, and keeps each key in order across them. Any thread may call
 * it.
 *
 * <p>A V5 producer has one schema, and two producers have no common order. So a message with another schema starts a
 * <em>diversion</em>: until it has ended, all sends join one queue. A worker hands them on in order, and before a key
 * changes its channel it waits for that key's previous send. The keys that went straight to the main channel before
 * the diversion are not known, so it waits for all of those sends.
 */
final class SchemaSwitch {
    private static final int MAX_EXTRA_CHANNELS = 16;
    private static final int MAX_QUEUED_BYTES = 16 << 20;
    private static final int BYTES_PER_MESSAGE = 1024;

    private final Channel main;
    private final ProducerSettings settings;
    private final ChannelFactory<?> factory;
    private final BatchPusher pusher;
    private final Permits room;
    private final ThreadPoolExecutor worker;
    private volatile @Nullable Thread workerThread;

    /** Counts the queued sends, and the open ones of extra channels. */
    private final AtomicInteger diverted = new AtomicInteger();

    private final Map<String, OpenSend> lastSendOfKey = new ConcurrentHashMap<>();
    private final AtomicLong lastSequenceId = new AtomicLong(-1);

    // Guarded by this. The least recently used channel comes first.
    private final Map<WireSchema, CompletableFuture<Channel>> extras = new LinkedHashMap<>(16, 0.75f, true);
    private CompletableFuture<?> undivertedSends = completedFuture(null);

    SchemaSwitch(Channel main, ChannelFactory<?> factory) {
        this.main = main;
        this.factory = factory;
        settings = factory.settings();
        pusher = new BatchPusher(settings, factory.host());
        room = new Permits(
                MAX_QUEUED_BYTES,
                "The producer for '" + settings.topic() + "' has " + (MAX_QUEUED_BYTES >> 20) + " MiB of messages that "
                        + "wait for a change of schema: wait for earlier sends, or set blockIfQueueFull.");
        // The queue is bounded by the permits. The thread starts with the first diversion, and ends when idle.
        worker = new ThreadPoolExecutor(0, 1, 10, SECONDS, new LinkedBlockingQueue<>(), task -> {
            Thread thread = new Thread(task, "v5-adapters-schema-switch");
            thread.setDaemon(true);
            workerThread = thread;
            return thread;
        });
    }

    /** Tells whether a message of the main schema may go straight to the main channel. */
    boolean isIdle() {
        return diverted.get() == 0;
    }

    /** Sends straight to the main channel, after {@link #isIdle} allowed it. */
    CompletableFuture<MessageId> sendDirectly(
            @Nullable Transaction transaction,
            @Nullable String key,
            byte @Nullable [] payload,
            @Nullable MessageFields fields) {
        CompletableFuture<MessageId> sent = main.send(transaction, key, payload, fields);
        if (!isIdle()) {
            // Another thread began a diversion meanwhile, and may have missed this send.
            synchronized (this) {
                undivertedSends = bothEnded(undivertedSends, sent);
            }
        }
        return sent;
    }

    private static CompletableFuture<?> bothEnded(CompletableFuture<?> first, CompletableFuture<?> second) {
        return CompletableFuture.allOf(first, second).exceptionally(failure -> null);
    }

    /** Pushes the batches of all channels until the sends that a caller waits for have ended. */
    void hurry(CompletableFuture<?> awaited) {
        pusher.pushUntil(awaited, () -> {
            main.push();
            if (!isIdle()) {
                openExtras().forEach(Channel::push);
            }
        });
    }

    boolean onWorkerThread() {
        return Thread.currentThread().equals(workerThread);
    }

    /** Queues a message. Its schema is null if it is the main channel's. */
    CompletableFuture<MessageId> send(
            @Nullable WireSchema schema, @Nullable Transaction transaction, OutgoingMessage message, boolean mayBlock) {
        int weight = (int) Math.min((long) message.size() + BYTES_PER_MESSAGE, MAX_QUEUED_BYTES);
        try {
            room.acquire(weight, mayBlock);
        } catch (PulsarClientException e) {
            return failedFuture(e);
        }
        QueuedSend send = new QueuedSend(schema, transaction, message, weight, divert());
        try {
            worker.execute(send);
        } catch (RejectedExecutionException e) {
            send.abandon(main.closedError());
        }
        return send.result;
    }

    private synchronized CompletableFuture<?> divert() {
        if (diverted.getAndIncrement() == 0) {
            undivertedSends = main.drained();
        }
        return undivertedSends;
    }

    /** Returns the highest sequence id that an extra channel has published. */
    long lastSequenceId() {
        return openExtras().stream().mapToLong(Channel::lastSequenceId).reduce(lastSequenceId.get(), Math::max);
    }

    private synchronized List<Channel> openExtras() {
        return extras.values().stream()
                .filter(channel -> channel.isDone() && !channel.isCompletedExceptionally())
                .map(CompletableFuture::join)
                .toList();
    }

    /** Fails the queued sends and closes the extra channels. One that is still opening closes when it has. */
    CompletableFuture<Void> close() {
        worker.shutdownNow().forEach(send -> ((QueuedSend) send).abandon(main.closedError()));
        List<CompletableFuture<Channel>> channels;
        synchronized (this) {
            channels = new ArrayList<>(extras.values());
        }
        List<CompletableFuture<?>> closing = new ArrayList<>();
        for (CompletableFuture<Channel> channel : channels) {
            CompletableFuture<?> closed = channel.thenCompose(Channel::close).exceptionally(failure -> null);
            if (channel.isDone()) {
                closing.add(closed);
            }
        }
        return CompletableFuture.allOf(closing.toArray(CompletableFuture<?>[]::new));
    }

    private record OpenSend(Channel channel, CompletableFuture<?> ended) {}

    private final class QueuedSend implements Runnable {
        final CompletableFuture<MessageId> result = new CompletableFuture<>();
        private final long queuedNanos = System.nanoTime();
        private final @Nullable WireSchema schema;
        private final @Nullable Transaction transaction;
        private final @Nullable String key;
        private final byte @Nullable [] payload;
        private final @Nullable MessageFields fields;
        private final int weight;
        private final CompletableFuture<?> beforeDiversion;

        QueuedSend(
                @Nullable WireSchema schema,
                @Nullable Transaction transaction,
                OutgoingMessage message,
                int weight,
                CompletableFuture<?> beforeDiversion) {
            this.schema = schema;
            this.transaction = transaction;
            this.key = message.key();
            this.payload = message.payload();
            this.fields = message.fields() == null ? null : message.fields().copy();
            this.weight = weight;
            this.beforeDiversion = beforeDiversion;
        }

        @Override
        public void run() {
            try {
                Channel channel = schema == null ? main : extraChannel(schema);
                if (schema != null) {
                    awaitSends(main, beforeDiversion);
                }
                // Messages with no key keep their order too, as they do on a single segment.
                String order = Objects.requireNonNullElse(key, "");
                OpenSend previous = lastSendOfKey.get(order);
                if (previous != null && !previous.channel.equals(channel)) {
                    awaitSends(previous.channel, previous.ended);
                }
                handOver(channel, order, previous);
            } catch (InterruptedException e) {
                abandon(main.closedError()); // only close() interrupts the worker
            } catch (TimeoutException e) {
                abandon(new PulsarClientException.TimeoutException("A message for '" + settings.topic()
                        + "' waited for a change of schema for longer than the send timeout."));
            } catch (ExecutionException | RuntimeException e) {
                abandon(e);
            }
        }

        @SuppressWarnings("FutureReturnValueIgnored") // the callback passes the outcome on
        private void handOver(Channel channel, String order, @Nullable OpenSend previous) {
            channel.recover();
            CompletableFuture<MessageId> sent = channel.send(transaction, key, payload, fields);
            // A send that fails can end before the earlier ones of its key.
            OpenSend open = new OpenSend(channel, bothEnded(previous == null ? sent : previous.ended, sent));
            lastSendOfKey.put(order, open);
            open.ended.thenRun(() -> lastSendOfKey.remove(order, open));
            room.release(weight);
            if (schema == null) {
                diverted.decrementAndGet();
            }
            sent.whenComplete((id, failure) -> {
                if (schema != null) {
                    diverted.decrementAndGet();
                }
                if (failure == null) {
                    result.complete(id);
                } else {
                    result.completeExceptionally(worker.isShutdown() ? main.closedError() : failure);
                }
            });
        }

        void abandon(Throwable failure) {
            room.release(weight);
            diverted.decrementAndGet();
            result.completeExceptionally(failure);
        }

        @SuppressWarnings("FutureReturnValueIgnored") // the callback passes the outcome on
        private Channel extraChannel(WireSchema schema)
                throws InterruptedException, ExecutionException, TimeoutException {
            CompletableFuture<Channel> channel;
            synchronized (SchemaSwitch.this) {
                extras.values().removeIf(CompletableFuture::isCompletedExceptionally);
                channel = extras.get(schema);
            }
            if (channel == null) {
                makeRoom();
                channel = factory.openExtra(schema);
                synchronized (SchemaSwitch.this) {
                    extras.put(schema, channel);
                }
                if (worker.isShutdown()) {
                    channel.thenCompose(Channel::close); // close() may have missed it
                }
            }
            return await(channel);
        }

        private void makeRoom() throws InterruptedException, ExecutionException, TimeoutException {
            Map.Entry<WireSchema, CompletableFuture<Channel>> eldest;
            synchronized (SchemaSwitch.this) {
                if (extras.size() < MAX_EXTRA_CHANNELS) {
                    return;
                }
                eldest = extras.entrySet().iterator().next();
            }
            Channel channel = await(eldest.getValue());
            awaitSends(channel, channel.drained());
            lastSequenceId.accumulateAndGet(channel.lastSequenceId(), Math::max);
            synchronized (SchemaSwitch.this) {
                extras.remove(eldest.getKey());
            }
            await(channel.close()); // frees its name, in case its schema comes again
        }

        private void awaitSends(Channel channel, CompletableFuture<?> ended)
                throws InterruptedException, ExecutionException, TimeoutException {
            pusher.pushUntil(ended, channel::push);
            await(ended);
        }

        private <V> V await(CompletableFuture<V> future)
                throws InterruptedException, ExecutionException, TimeoutException {
            long timeout = MILLISECONDS.toNanos(settings.sendTimeoutMillis());
            return timeout == 0 ? future.get() : future.get(timeout - (System.nanoTime() - queuedNanos), NANOSECONDS);
        }
    }
}
