package io.github.v5adapters.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.internal.layout.SegmentInfo;
import io.github.v5adapters.internal.plumbing.Futures;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.PulsarClientException.InvalidConfigurationException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.naming.TopicName;
import org.jspecify.annotations.Nullable;

/**
 * What a client asks the admin API, as the binary protocol does not tell it. Any thread may call it.
 *
 * <p>Each question is asked once and changes nothing. Its future fails if the client has no web service URL or lacks the right.
 */
public final class Inquiries {
    static final Inquiries NONE = new Inquiries(null);

    private static final Schema<Policies> POLICIES = Schema.JSON(Policies.class);
    private static final Schema<BrokerSettings> BROKER = Schema.JSON(BrokerSettings.class);
    private static final long GUESS_NANOS = SECONDS.toNanos(60);

    private final @Nullable CheckedApi api;
    private final Map<String, Guess> guesses = new ConcurrentHashMap<>();

    private record Guess(CompletableFuture<Boolean> deduplicates, long nanos) {}

    Inquiries(@Nullable CheckedApi api) {
        this.api = api;
    }

    /** Needs the right to read the topic's stats, which by default comes with that to consume. */
    public CompletableFuture<SegmentStats> segment(Registry.Target target, long segment) {
        return ask(
                target,
                "read the stats of",
                host -> SegmentStats.parse(
                        host.get(WebServiceUrl.pathOf(target.topic()) + "/segments/" + segment + "/stats")));
    }

    /** Returns the stats of all segments of the target's layout by their ids. The topic may still be classic. */
    public CompletableFuture<Map<Long, SegmentStats>> segments(Registry.Target target) {
        return ask(target, "read the stats of", host -> {
            Map<Long, SegmentStats> all = new HashMap<>();
            for (SegmentInfo segment : target.layout().segments()) {
                String path = segment.isLegacy()
                        ? WebServiceUrl.classicPathOf(segment.storageTopic())
                        : WebServiceUrl.pathOf(target.topic()) + "/segments/" + segment.id();
                all.put(segment.id(), SegmentStats.parse(host.get(path + "/stats")));
            }
            return all;
        });
    }

    /** Needs the right to read the namespace's policies. */
    public CompletableFuture<Policies> policies(Registry.Target target) {
        return ask(target, "read the namespace's policies of", host -> policies(host, target));
    }

    /** Needs that right too, and that of a super user if the namespace leaves the matter to the broker. */
    public CompletableFuture<Boolean> deduplicates(Registry.Target target) {
        CompletableFuture<Boolean> answer = ask(target, "learn of deduplication on", host -> {
            Boolean own = policies(host, target).deduplicationEnabled;
            return own != null
                    ? own
                    : Boolean.valueOf(BROKER.decode(host.get("/admin/v2/brokers/configuration/runtime")
                                    .getBytes(UTF_8))
                            .brokerDeduplicationEnabled);
        });
        guesses.values().removeIf(guess -> System.nanoTime() - guess.nanos > GUESS_NANOS);
        guesses.put(namespaceOf(target), new Guess(answer, System.nanoTime()));
        return answer;
    }

    /** As {@link #deduplicates}, but an answer of the last minute will do. */
    public CompletableFuture<Boolean> probablyDeduplicates(Registry.Target target) {
        Guess last = guesses.get(namespaceOf(target));
        return last != null && System.nanoTime() - last.nanos <= GUESS_NANOS
                ? last.deduplicates.exceptionallyCompose(
                        failure -> mayPass(failure) ? deduplicates(target) : failedFuture(failure))
                : deduplicates(target);
    }

    /** Tells whether the same question may have an answer next time. */
    public static boolean mayPass(Throwable failure) {
        Throwable cause = Futures.causeOf(failure);
        return AdminFailures.isTransient(cause) || cause instanceof PulsarClientException.AlreadyClosedException;
    }

    private <R> CompletableFuture<R> ask(Registry.Target target, String verb, AdminApi.Exchange<R> exchange) {
        String cannot = "Cannot " + verb + " '" + target.topic() + "'";
        return api == null
                ? failedFuture(
                        new InvalidConfigurationException(cannot + ": give V5ClientAdapter.Builder a webServiceUrl."))
                : api.call(target, cannot, 0, exchange);
    }

    private static Policies policies(AdminApi.Host host, Registry.Target target) throws PulsarClientException {
        return POLICIES.decode(
                host.get(WebServiceUrl.namespacePathOf(target.topic())).getBytes(UTF_8));
    }

    private static String namespaceOf(Registry.Target target) {
        return TopicName.get(target.topic()).getNamespace();
    }

    /** The part of a broker's settings that the library reads. */
    static final class BrokerSettings {
        public String brokerDeduplicationEnabled = "false";
    }
}
