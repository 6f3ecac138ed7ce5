package io.github.v5adapters.testing.broker;

import java.io.IOException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Fills a {@link Pulsar} parameter with clients of the one broker that all tests of a run share.
 *
 * <p>A test that kills or reconfigures its broker starts an {@link EmbeddedBroker} of its own instead. The system
 * properties {@code pulsar.serviceUrl} and {@code pulsar.webServiceUrl} name a running broker to share.
 */
public final class BrokerExtension implements ParameterResolver {
    private static final ExtensionContext.Namespace NAMESPACE =
            ExtensionContext.Namespace.create(BrokerExtension.class);

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Pulsar.class;
    }

    @Override
    public Pulsar resolveParameter(ParameterContext parameter, ExtensionContext context) {
        ExtensionContext.Store store = context.getRoot().getStore(NAMESPACE);
        return store.getOrComputeIfAbsent(Pulsar.class, key -> connect(), Pulsar.class); // closed when the run ends
    }

    private static Pulsar connect() {
        try {
            return Pulsar.connectOrStart();
        } catch (IOException e) {
            throw new ParameterResolutionException("No broker to test against", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ParameterResolutionException("Interrupted while the broker started", e);
        }
    }
}
