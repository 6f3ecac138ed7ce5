package io.github.v5adapters.flink;

import io.github.v5adapters.testing.broker.EmbeddedBroker;
import io.github.v5adapters.testing.broker.Pulsar;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A broker with settings of its own, for the tests of the class that registers it. */
public final class OwnBroker implements BeforeAllCallback, AfterAllCallback {
    private final Map<String, String> settings;
    private EmbeddedBroker broker;
    private Pulsar pulsar;

    public OwnBroker(Map<String, String> settings) {
        this.settings = settings;
    }

    public EmbeddedBroker broker() {
        return broker;
    }

    public Pulsar pulsar() {
        return pulsar;
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException, InterruptedException {
        broker = EmbeddedBroker.start(settings);
        pulsar = new Pulsar(broker);
    }

    @Override
    public void afterAll(ExtensionContext context) throws IOException {
        try (EmbeddedBroker last = broker) {
            pulsar.close();
        }
    }
}
