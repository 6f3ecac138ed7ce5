package io.github.v5adapters.it.producer;

import io.github.v5adapters.testing.broker.Topics;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.ProducerBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.transaction.Transaction;

/** The oracle: Pulsar's v4 producer on a {@code persistent://} topic. */
class V4ProducerContractIT extends ProducerContract {
    private PulsarClient transactional;

    @Override
    protected String newTopic() {
        return Topics.newName("persistent");
    }

    @Override
    protected <T> CompletableFuture<Producer<T>> createAsync(String topic, Schema<T> schema, ProducerOptions options) {
        return builder(topic, schema, options).createAsync();
    }

    @Override
    protected <T> Producer<T> create(String topic, Schema<T> schema, ProducerOptions options)
            throws PulsarClientException {
        return builder(topic, schema, options).create();
    }

    private <T> ProducerBuilder<T> builder(String topic, Schema<T> schema, ProducerOptions options) {
        PulsarClient client = transactional != null ? transactional : pulsar.v4();
        return options.applyTo(client.newProducer(schema).topic(topic));
    }

    @Override
    protected void enableTransactions() throws Exception {
        transactional = closeLater(PulsarClient.builder()
                .serviceUrl(pulsar.serviceUrl())
                .enableTransaction(true)
                .build());
    }

    @Override
    protected Transaction newTransaction() throws Exception {
        return transactional.newTransaction().build().get();
    }
}
