package io.github.v5adapters.flink.internal;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.resolver.ClientApi;
import java.io.Serial;
import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.pulsar.client.api.ClientBuilder;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.impl.ClientBuilderImpl;

/** How to reach Pulsar. It travels with the job to wherever a client is needed. */
public final class Cluster implements Serializable {
    @Serial
    private static final long serialVersionUID = 1;

    private static final String PLUGIN = "authPluginClassName";
    private static final String PARAMETERS = "authParams";

    private final String serviceUrl;
    private final PulsarSettings settings;

    public Cluster(String serviceUrl, PulsarSettings settings) {
        this.serviceUrl = Checks.url(serviceUrl, "service URL", "pulsar", "pulsar+ssl", "http", "https");
        this.settings = settings.copy();
        Map<String, Object> given = settings.toMap();
        Checks.require(
                given.containsKey(PLUGIN) || !given.containsKey(PARAMETERS),
                "The client setting '" + PARAMETERS + "' has no effect alone: set '" + PLUGIN + "' too.");
    }

    /** Returns the name of a classic topic in which the connector keeps notes on a scalable one. */
    public static String beside(String topic, String ending) {
        return "persistent" + topic.substring("topic".length()) + ending;
    }

    /** Whether the service URL is also that of the admin API. */
    public boolean isReachedByHttp() {
        return serviceUrl.startsWith("http");
    }

    /** Starts a client. Each subtask has one, so it gets one thread of each kind unless the settings say otherwise. */
    public Connection connect(boolean withTransactions, UnaryOperator<V5ClientAdapter.Builder> options)
            throws PulsarClientException {
        Map<String, Object> conf = settings.toMap();
        conf.putIfAbsent("numIoThreads", 1);
        conf.putIfAbsent("numListenerThreads", 1);
        String plugin = (String) conf.remove(PLUGIN);
        String parameters = (String) conf.remove(PARAMETERS);
        ClientBuilder pulsar =
                PulsarClient.builder().loadConf(conf).serviceUrl(serviceUrl).enableTransaction(withTransactions);
        if (plugin != null) {
            // loadConf would pass over a plugin that has no parameters.
            pulsar.authentication(relocated(plugin), Objects.requireNonNullElse(parameters, ""));
        }
        // Pulsar's client would otherwise look for the classic coordinator, which takes rights on pulsar/system.
        ((ClientBuilderImpl) pulsar).getClientConfigurationData().setScalableTransactions(!isReachedByHttp());
        PulsarClient classic = pulsar.build();
        try {
            V5ClientAdapter adapter = options.apply(
                            V5ClientAdapter.builder(classic).clientApi(ClientApi.V5))
                    .build();
            return new Connection(classic, adapter, isReachedByHttp() ? adapter : classic);
        } catch (PulsarClientException | RuntimeException e) {
            classic.shutdown();
            throw e;
        }
    }

    /** The jar for SQL has Pulsar's own plugins under other names. A pattern is not a name, so it stays as it is there. */
    private static String relocated(String plugin) {
        return plugin.replaceFirst(
                "^org\\.apache\\.pulsar\\.client\\.impl(?=\\.)", ClientBuilderImpl.class.getPackageName());
    }
}
