package io.github.v5adapters.internal.admin;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.internal.layout.Layout;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/**
 * The admin API, once it is known to be this cluster's. Any thread may call it.
 *
 * <p>The web URL may belong to another cluster that has a topic of the same name: by a mistake, or because the service
 * URL has moved. That cluster would take a registration, and this one would delete the backlog. So each call first
 * compares the topic at both URLs, by the milliseconds at which its segments were created. One comparison serves the next moment's calls too, as those of a pattern's topics.
 */
final class CheckedApi {
    private static final Pattern CREATED_AT = Pattern.compile("\"createdAtMs\"\\s*:\\s*(\\d{1,18})");
    private static final long COMPARISON_NANOS = SECONDS.toNanos(2);

    private final AdminApi api;
    private volatile @Nullable Comparison last;

    private record Comparison(String serviceUrl, String webRoot, long nanos) {}

    CheckedApi(AdminApi api) {
        this.api = api;
    }

    <R> CompletableFuture<R> call(
            Registry.Target target, String cannot, long patienceMillis, AdminApi.Exchange<R> exchange) {
        String serviceUrl = target.scope().client().getConfiguration().getServiceUrl();
        return api.call(target.scope(), cannot, patienceMillis, host -> {
            Comparison before = last;
            boolean isCompared = before != null
                    && before.serviceUrl.equals(serviceUrl)
                    && before.webRoot.equals(host.root())
                    && System.nanoTime() - before.nanos <= COMPARISON_NANOS;
            if (!isCompared && target.layout().isScalable()) { // a classic topic has no such times, and no registration
                requireSameTopic(host, target.topic(), target.layout());
                last = new Comparison(serviceUrl, host.root(), System.nanoTime());
            }
            return exchange.run(host);
        });
    }

    private static void requireSameTopic(AdminApi.Host host, String topic, Layout layout) throws PulsarClientException {
        Set<Long> created = CREATED_AT
                .matcher(host.get(WebServiceUrl.pathOf(topic)))
                .results()
                .map(time -> Long.parseLong(time.group(1)))
                .collect(Collectors.toSet());
        if (layout.segments().stream().noneMatch(segment -> created.contains(segment.createdAtMillis()))) {
            throw AdminFailures.otherCluster(host.cannot());
        }
    }
}
