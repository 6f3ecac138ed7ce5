package io.github.v5adapters.internal;

import io.github.v5adapters.internal.PulsarInternals.PrivateField;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.client.api.transaction.TransactionCoordinatorClient;
import org.apache.pulsar.client.impl.transaction.TransactionImpl;
import org.jspecify.annotations.Nullable;

/**
 * Lets one v4 transaction object serve either classic or scalable topics, as its first use decides.
 *
 * <p>The two kinds have separate coordinators, and Pulsar's v4 producers and consumers take only their own transaction
 * class, which cannot be extended. So the application gets a real v4 transaction, with this object put between it and
 * its coordinator. From there it sees a classic topic join, and sends the commit to the side that was used. The other
 * side is aborted, empty.
 */
public final class EitherTransaction implements InvocationHandler {
    private static final PrivateField<TransactionCoordinatorClient> COORDINATOR =
            PulsarInternals.field(TransactionImpl.class.getName(), "tcClient", TransactionCoordinatorClient.class);

    private static final PrivateField<Transaction.State> STATE =
            PulsarInternals.field(TransactionImpl.class.getName(), "state", Transaction.State.class);

    private enum Side {
        UNUSED,
        CLASSIC,
        SCALABLE
    }

    private final TransactionImpl classic;
    private final TransactionCoordinatorClient classicCoordinator;

    /** It has ended. If it failed, only classic topics can be served. */
    private final CompletableFuture<Transaction> scalable;

    private final AtomicReference<Side> side = new AtomicReference<>(Side.UNUSED);

    private EitherTransaction(TransactionImpl classic, CompletableFuture<Transaction> scalable) {
        this.classic = classic;
        this.scalable = scalable;
        classicCoordinator = COORDINATOR.get(classic);
    }

    /** Joins a new v4 transaction with the ended attempt to start a V5 one, and returns the former. */
    public static Transaction join(Transaction classic, CompletableFuture<Transaction> scalable) {
        Object coordinator = Proxy.newProxyInstance(
                TransactionCoordinatorClient.class.getClassLoader(),
                new Class<?>[] {TransactionCoordinatorClient.class},
                new EitherTransaction((TransactionImpl) classic, scalable));
        STATE.require();
        COORDINATOR.set(classic, (TransactionCoordinatorClient) coordinator);
        return classic;
    }

    /**
     * Returns the V5 side of a joined transaction, which from now on serves scalable topics only. Any other transaction
     * is returned as it is.
     *
     * @throws IllegalArgumentException if it has served a classic topic, or has no V5 side
     */
    public static Transaction forV5(Transaction transaction, String topic) {
        if (!(transaction instanceof TransactionImpl classic
                && Proxy.isProxyClass(classic.getTcClient().getClass())
                && Proxy.getInvocationHandler(classic.getTcClient()) instanceof EitherTransaction either)) {
            return transaction;
        }
        if (either.scalable.isCompletedExceptionally()) {
            Throwable cause = PulsarExceptions.unwrap(
                    either.scalable.handle((started, failure) -> failure).join());
            throw new IllegalArgumentException(
                    "Cannot use '" + topic + "' in transaction " + classic.getTxnID() + ", which V5 could not start: "
                            + cause.getMessage(),
                    cause);
        }
        if (!either.choose(Side.SCALABLE)) {
            throw new IllegalArgumentException(either.mixed("'" + topic + "'"));
        }
        return either.scalable.join();
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        switch (method.getName()) {
            case "addPublishPartitionToTxnAsync", "addSubscriptionToTxnAsync" -> {
                if (!choose(Side.CLASSIC)) {
                    return CompletableFuture.failedFuture(
                            new PulsarClientException.NotAllowedException(mixed(String.valueOf(arguments[1]))));
                }
            }
            case "commitAsync", "abortAsync" -> {
                if (!choose(Side.CLASSIC)) {
                    var unused = classicCoordinator.abortAsync(classic.getTxnID());
                    return scalable.thenCompose(
                                    method.getName().equals("commitAsync") ? Transaction::commit : Transaction::abort)
                            // A commit that fails may have aborted, which the v4 transaction cannot tell.
                            .whenComplete((ended, failure) ->
                                    STATE.set(classic, scalable.join().getState()));
                }
                var unused = scalable.thenCompose(Transaction::abort); // if that fails, its timeout ends it
            }
            default -> {}
        }
        try {
            return method.invoke(classicCoordinator, arguments);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }

    private boolean choose(Side wanted) {
        return side.compareAndSet(Side.UNUSED, wanted) || side.get() == wanted;
    }

    private String mixed(String topic) {
        return "Cannot use " + topic + " in transaction " + classic.getTxnID()
                + ": one transaction cannot mix classic and topic:// topics. Use one transaction for each kind.";
    }
}
