package io.github.v5adapters.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.v5adapters.internal.PulsarInternals.PrivateField;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.EventExecutor;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.v5.ProducerBuilder;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import org.apache.pulsar.client.impl.schema.AutoProduceBytesSchema;

/** What a producer needs of the v4 client inside its V5 client: an IO thread, and the schema registry. */
public final class ProducerHost {
    private static final PrivateField<Object> V5_CLIENT =
            PulsarInternals.v5Field("ProducerBuilderV5", "client", Object.class);

    private final PulsarClientImpl client;
    private final EventLoop ioThread;

    /** Finds the client that made a builder. */
    public ProducerHost(ProducerBuilder<?> builder) {
        client = Clients.V4_IN_V5.get(V5_CLIENT.get(builder));
        ioThread = client.eventLoopGroup().next();
    }

    public boolean isClosed() {
        return client.isClosed();
    }

    /** Tells whether the caller is one of the client's IO threads, which must never wait. */
    public boolean onIoThread() {
        for (EventExecutor thread : client.eventLoopGroup()) {
            if (thread.inEventLoop()) {
                return true;
            }
        }
        return false;
    }

    /** Runs tasks in order on one IO thread, or on the caller's once the client has shut down. */
    public void execute(Runnable task) {
        try {
            ioThread.execute(task);
        } catch (RejectedExecutionException e) {
            task.run();
        }
    }

    /** Runs a task after a delay, unless the client has shut down. */
    @SuppressWarnings("FutureReturnValueIgnored") // nobody waits for the task
    public void schedule(Runnable task, long delayMillis) {
        try {
            ioThread.schedule(task, delayMillis, MILLISECONDS);
        } catch (RejectedExecutionException e) {
            // A client that has shut down has failed its sends, which leaves such a task nothing to do.
        }
    }

    /** Gives a bare {@link Schema#AUTO_PRODUCE_BYTES()} the schema of the topic. Any other schema needs nothing. */
    public CompletableFuture<Void> loadSchema(Schema<?> schema, String topic) {
        return schema instanceof AutoProduceBytesSchema<?> auto && !auto.hasUserProvidedSchema()
                ? client.reloadSchemaForAutoProduceProducer(topic, auto)
                : CompletableFuture.completedFuture(null);
    }
}
