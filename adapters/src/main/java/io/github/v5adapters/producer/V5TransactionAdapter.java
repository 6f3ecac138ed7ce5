package io.github.v5adapters.producer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.github.v5adapters.internal.EitherTransaction;
import io.github.v5adapters.internal.Internal;
import io.github.v5adapters.internal.PulsarExceptions;
import io.github.v5adapters.internal.Transactions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.PulsarClientException.TransactionHasOperationFailedException;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.client.api.transaction.TransactionCoordinatorClientException.InvalidTxnStatusException;
import org.apache.pulsar.client.api.transaction.TxnID;
import org.jspecify.annotations.Nullable;

/**
 * A V5 transaction behind v4's {@link Transaction}, for {@link V5ProducerAdapter#newMessage(Transaction)}.
 *
 * <p>End it here and not through the V5 transaction, whose commit can overtake asynchronous sends and succeed without
 * them. Any thread may call it. Its futures complete on Pulsar's threads, so their callbacks must not block.
 */
public final class V5TransactionAdapter implements Transaction {
    private final org.apache.pulsar.client.api.v5.Transaction transaction;
    private final Transaction inner;
    private final CompletableFuture<Void> sendsEnded = new CompletableFuture<>();

    private final Object lock = new Object();
    private final Set<Sender> senders = new HashSet<>();
    private int openSends;
    private @Nullable Throwable firstFailure;

    /** COMMITTING or ABORTING from the first such call on. The inner transaction stays open until the sends end. */
    private @Nullable State ending;

    private V5TransactionAdapter(org.apache.pulsar.client.api.v5.Transaction transaction) {
        this.transaction = transaction;
        this.inner = Transactions.inner(transaction);
    }

    /** Wraps a transaction of the V5 client that the producers use. Wrap each transaction only once. */
    public static V5TransactionAdapter of(org.apache.pulsar.client.api.v5.Transaction transaction) {
        return new V5TransactionAdapter(requireNonNull(transaction, "transaction"));
    }

    /**
     * Returns the adapter that a transaction is or holds, for use on a topic of the V5 client.
     *
     * @hidden
     */
    @Internal
    public static V5TransactionAdapter require(Transaction transaction, String topic) {
        if (EitherTransaction.forV5(transaction, topic) instanceof V5TransactionAdapter adapter) {
            return adapter;
        }
        throw new IllegalArgumentException("Cannot use '" + topic + "' in " + transaction
                + ": take the transaction from V5ClientAdapter.newTransaction(), or from V5TransactionAdapter.of.");
    }

    /**
     * Waits for the transaction's sends, then commits. If one of them failed, it aborts instead, and fails with {@link
     * TransactionHasOperationFailedException}, whose cause is the send's failure.
     */
    @Override
    public CompletableFuture<Void> commit() {
        return end(State.COMMITTING, () -> {
            Throwable failure;
            synchronized (lock) {
                failure = firstFailure;
            }
            return failure == null ? inner.commit() : abortFor(failure);
        });
    }

    /** Waits for the transaction's sends, then aborts. No consumer sees any of them. */
    @Override
    public CompletableFuture<Void> abort() {
        return end(State.ABORTING, inner::abort);
    }

    @Override
    public TxnID getTxnID() {
        return inner.getTxnID();
    }

    @Override
    public State getState() {
        State state = inner.getState();
        synchronized (lock) {
            return state == State.OPEN && ending != null ? ending : state;
        }
    }

    /**
     * Returns the V5 transaction, for acknowledgements.
     *
     * @hidden
     */
    @Internal
    public org.apache.pulsar.client.api.v5.Transaction v5() {
        return transaction;
    }

    @Override
    public String toString() {
        return "V5TransactionAdapter[" + getTxnID() + ", " + getState() + "]";
    }

    /** Runs a send as part of this transaction, or refuses it if that is no longer open. */
    @SuppressWarnings("FutureReturnValueIgnored") // the callback cannot throw
    CompletableFuture<MessageId> enlist(Sender sender, Supplier<CompletableFuture<MessageId>> send) {
        State state;
        synchronized (lock) {
            state = getState();
            if (state == State.OPEN) {
                openSends++;
                senders.add(sender);
            }
        }
        if (state != State.OPEN) {
            return sender.refuse(notOpen(state));
        }
        try {
            CompletableFuture<MessageId> sent = send.get();
            sent.whenComplete((id, failure) -> sendEnded(failure));
            return sent;
        } catch (RuntimeException | Error e) {
            sendEnded(e);
            throw e;
        }
    }

    private void sendEnded(@Nullable Throwable failure) {
        boolean wasLast;
        synchronized (lock) {
            if (firstFailure == null) {
                firstFailure = failure;
            }
            wasLast = --openSends == 0 && ending != null;
        }
        if (wasLast) {
            sendsEnded.complete(null);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // the callback passes the outcome on
    private CompletableFuture<Void> end(State how, Supplier<CompletableFuture<Void>> action) {
        List<Sender> used;
        boolean idle;
        synchronized (lock) {
            // As in v4, the same call may be repeated while it has not succeeded.
            State state = getState();
            if (state != State.OPEN && state != how) {
                return failedFuture(notOpen(state));
            }
            ending = how;
            used = List.copyOf(senders);
            idle = openSends == 0;
        }
        if (idle) {
            sendsEnded.complete(null);
        }
        used.forEach(sender -> sender.hurry(sendsEnded));
        return sendsEnded.thenCompose(ended -> action.get());
    }

    private CompletableFuture<Void> abortFor(Throwable sendFailure) {
        return inner.abort().handle((aborted, abortFailure) -> abortFailure).thenCompose(abortFailure -> {
            Exception failure = new TransactionHasOperationFailedException(
                    "Cannot commit transaction " + getTxnID() + ", as one of its sends failed: start a new one.");
            failure.initCause(sendFailure);
            if (abortFailure != null) {
                failure.addSuppressed(PulsarExceptions.unwrap(abortFailure));
            }
            return failedFuture(failure);
        });
    }

    private InvalidTxnStatusException notOpen(State state) {
        return new InvalidTxnStatusException(getTxnID().toString(), state.name(), State.OPEN.name());
    }
}
