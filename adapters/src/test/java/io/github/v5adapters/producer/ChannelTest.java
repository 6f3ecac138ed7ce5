package io.github.v5adapters.producer;

import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.times;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import io.github.v5adapters.internal.ProducerHost;
import io.github.v5adapters.internal.ProducerSettings;
import org.apache.pulsar.client.api.v5.ProducerBuilder;
import org.apache.pulsar.client.api.v5.PulsarClient;
import org.apache.pulsar.client.api.v5.PulsarClientException;
import org.apache.pulsar.client.api.v5.schema.Schema;
import org.junit.jupiter.api.Test;

class ChannelTest {
    @Test
    void creationIsTriedAgainAfterADroppedConnectionButNotAfterARefusal() throws Exception {
        var refusal = new PulsarClientException.AuthorizationException("no");
        ProducerBuilder<byte[]> builder = mock();
        when(builder.createAsync())
                .thenReturn(failedFuture(new PulsarClientException("Connection closed")))
                .thenReturn(failedFuture(refusal));

        // This client only lends its threads. It never connects.
        try (PulsarClient client =
                PulsarClient.builder().serviceUrl("pulsar://127.0.0.1:6650").build()) {
            ProducerBuilder<byte[]> real = client.newProducer(Schema.bytes());
            var opening = Channel.open(builder, ProducerSettings.takeFrom(real), new ProducerHost(real));
            assertThatThrownBy(() -> opening.get(60, SECONDS)).cause().isSameAs(refusal);
        }
        verify(builder, times(2)).createAsync();
    }
}
