package io.github.v5adapters.testing.broker;

import java.io.IOException;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.api.v5.PulsarClient;

/** Pulsar's own clients, connected to one broker. Any thread may call it. */
public final class Pulsar implements AutoCloseable {
    private final String serviceUrl;
    private final String webServiceUrl;
    private final PulsarAdmin admin;
    private final org.apache.pulsar.client.api.PulsarClient v4;
    private final PulsarClient v5;

    public Pulsar(EmbeddedBroker broker) throws IOException {
        this(broker.serviceUrl(), broker.webServiceUrl());
    }

    public Pulsar(String serviceUrl, String webServiceUrl) throws IOException {
        this.serviceUrl = serviceUrl;
        this.webServiceUrl = webServiceUrl;
        admin = PulsarAdmin.builder().serviceHttpUrl(webServiceUrl).build();
        v4 = org.apache.pulsar.client.api.PulsarClient.builder()
                .serviceUrl(serviceUrl)
                .build();
        v5 = PulsarClient.builder().serviceUrl(serviceUrl).build();
    }

    public String serviceUrl() {
        return serviceUrl;
    }

    public String webServiceUrl() {
        return webServiceUrl;
    }

    public PulsarAdmin admin() {
        return admin;
    }

    public Topics topics() {
        return new Topics(admin);
    }

    public org.apache.pulsar.client.api.PulsarClient v4() {
        return v4;
    }

    public PulsarClient v5() {
        return v5;
    }

    @Override
    public void close() throws IOException {
        v5.shutdown();
        v4.shutdown();
        admin.close();
    }
}
