package io.github.v5adapters.internal.consume.segment;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.v5adapters.internal.access.Consumers;
import io.github.v5adapters.internal.consume.input.Start;
import io.github.v5adapters.internal.wire.Scope;
import io.github.v5adapters.internal.wire.Wire;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.PulsarClientException.AlreadyClosedException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.impl.ClientCnx;
import org.apache.pulsar.client.impl.ConsumerImpl;
import org.apache.pulsar.client.impl.conf.ConsumerConfigurationData;
import org.apache.pulsar.common.api.proto.BaseCommand;

/**
 * Pulsar's consumer on one v4 topic, with its flaws mended. It does not subscribe before its subclass is constructed, tells where its cursor stands, leaves a failed first subscribe to its owner, and never drops the connection that it shares.
 */
abstract class SegmentConsumerBase<T> extends ConsumerImpl<T> {
    private final Scope scope;

    /** Completes when the consumer starts to close. */
    final CompletableFuture<Boolean> closing = new CompletableFuture<>();

    private CompletableFuture<?> subscribing = completedFuture(true);

    SegmentConsumerBase(
            Scope scope,
            ConsumerConfigurationData<T> conf,
            int partition,
            Start start,
            Schema<T> schema,
            boolean createIfMissing) {
        super(
                scope.client(),
                conf.getSingleTopic(),
                conf,
                SameThread.INSTANCE,
                partition,
                /* hasParentConsumer= */ false,
                /* parentConsumerHasListener= */ false,
                new Subscribed<>(),
                start.id(),
                start.rollbackSeconds(),
                schema,
                null,
                createIfMissing);
        this.scope = scope;
    }

    /** Lets the consumer subscribe, once it is constructed. */
    final void open() {
        constructed().complete(true);
    }

    /** Tells whether the fields of subclasses are set. Pulsar's constructor starts to connect before they are. */
    final boolean isConstructed() {
        return constructed().isDone();
    }

    /** Asks the broker for the last entry of the acknowledged prefix. */
    public final CompletableFuture<MessageIdAdv> cursor() {
        return ask().thenApply(Probe.Answer::cursor);
    }

    final CompletableFuture<Probe.Answer> ask() {
        return scope.retry(() -> {
            ClientCnx cnx = getClientCnx();
            if (cnx != null && isConnected()) {
                return Probe.ask(client, cnx, Consumers.idOf(this));
            }
            return failedFuture(
                    closing.isDone()
                            ? new AlreadyClosedException("Consumer already closed")
                            : new PulsarClientException.ConnectException("The consumer is not connected"));
        });
    }

    /** Sends a permit at once, where Pulsar would gather them. Any permit makes the broker read. */
    final void addOnePermit() {
        ClientCnx cnx = getClientCnx();
        if (cnx != null) {
            BaseCommand flow = Wire.command(BaseCommand.Type.FLOW);
            flow.setFlow().setConsumerId(Consumers.idOf(this)).setMessagePermits(1);
            Wire.write(cnx, flow);
        }
    }

    @Override
    public final CompletableFuture<Void> connectionOpened(ClientCnx cnx) {
        return constructed()
                .thenCompose(constructed -> subscribeFuture.isDone()
                        ? mayReconnect().thenCompose(may -> subscribeOn(cnx))
                        : subscribeOn(cnx));
    }

    @Override
    public boolean connectionFailed(PulsarClientException failure) {
        return !subscribeFuture.completeExceptionally(failure) && super.connectionFailed(failure);
    }

    /** Pulsar closes the whole connection if a subscribe is answered after the close, so this waits for the answer. */
    @Override
    public synchronized CompletableFuture<Void> closeAsync() {
        closing.complete(true);
        return subscribing.handle((answer, failure) -> true).thenCompose(answered -> {
            subscribeFuture.completeExceptionally(new AlreadyClosedException("Consumer already closed"));
            return super.closeAsync();
        });
    }

    /** Hears that a subscribe, the first or a later one, has been answered. */
    abstract void subscribeAnswered();

    /** A failure counts as the broker's answer to the subscribe. */
    abstract CompletableFuture<?> mayReconnect();

    private synchronized CompletableFuture<Void> subscribeOn(ClientCnx cnx) {
        if (closing.isDone()) {
            return completedFuture(null);
        }
        CompletableFuture<Void> answer = super.connectionOpened(cnx);
        subscribing = answer;
        return answer.thenRun(this::subscribeAnswered);
    }

    private CompletableFuture<Boolean> constructed() {
        return ((Subscribed<T>) subscribeFuture).constructed;
    }

    /** The one object that is ours and that Pulsar's constructor stores before it connects. */
    private static final class Subscribed<T> extends CompletableFuture<Consumer<T>> {
        final CompletableFuture<Boolean> constructed = new CompletableFuture<>();
    }
}
