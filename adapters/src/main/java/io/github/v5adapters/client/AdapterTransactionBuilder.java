package io.github.v5adapters.client;

import io.github.v5adapters.internal.Clients;
import io.github.v5adapters.internal.EitherTransaction;
import io.github.v5adapters.producer.V5TransactionAdapter;
import io.github.v5adapters.resolver.ClientApi;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.transaction.Transaction;
import org.apache.pulsar.client.api.transaction.TransactionBuilder;

/** Starts a transaction on each side that the adapter may route to, since its topics are not known yet. */
final class AdapterTransactionBuilder implements TransactionBuilder {
    private final ClientContext context;
    private Duration timeout = Duration.ofMinutes(1); // v4's default

    AdapterTransactionBuilder(ClientContext context) {
        this.context = context;
    }

    @Override
    public TransactionBuilder withTransactionTimeout(long timeout, TimeUnit unit) {
        this.timeout = Duration.ofMillis(unit.toMillis(timeout));
        return this;
    }

    @Override
    public CompletableFuture<Transaction> build() {
        ClientApi chosen = context.router.chosen();
        if (chosen != null) {
            return chosen == ClientApi.V5 ? scalable() : classic();
        }
        CompletableFuture<Transaction> scalable = scalable();
        return classic()
                .whenComplete((classic, failure) -> {
                    if (failure != null) {
                        var unused = scalable.thenCompose(Transaction::abort);
                    }
                })
                .thenCompose(
                        classic -> scalable.handle((started, failure) -> EitherTransaction.join(classic, scalable)));
    }

    private CompletableFuture<Transaction> classic() {
        return context.v4
                .newTransaction()
                .withTransactionTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                .build();
    }

    private CompletableFuture<Transaction> scalable() {
        return context.<Transaction>create(
                () -> Clients.newTransaction(context.v5.get(), timeout).thenApply(V5TransactionAdapter::of),
                Transaction::abort);
    }
}
