package io.github.v5adapters.internal.client;

import io.github.v5adapters.internal.classic.TopicNames;
import io.github.v5adapters.internal.layout.Layout;
import io.github.v5adapters.internal.layout.LayoutWatch;
import io.github.v5adapters.internal.plumbing.Futures;
import io.github.v5adapters.internal.wire.Scope;
import io.github.v5adapters.resolver.ClientApi;
import io.github.v5adapters.resolver.ClientApiResolver;
import io.github.v5adapters.resolver.ComponentSpec;
import io.github.v5adapters.resolver.Resolution;
import io.github.v5adapters.resolver.TopicDomain;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.PulsarClientException.InvalidConfigurationException;
import org.apache.pulsar.client.api.PulsarClientException.InvalidTopicNameException;
import org.jspecify.annotations.Nullable;

/** Decides which topics Pulsar's own objects serve, and which are served segment by segment. */
final class Router {
    private final Scope scope;
    private final @Nullable ClientApi chosen;

    /** With no chosen API, each topic's domain decides. */
    Router(Scope scope, @Nullable ClientApi chosen) {
        this.scope = scope;
        this.chosen = chosen;
    }

    @Nullable
    ClientApi chosen() {
        return chosen;
    }

    /** Applies the resolver's rules on domains to topics that must all go one way. */
    ClientApi resolve(Collection<String> topics) throws PulsarClientException {
        ComponentSpec.Builder spec = ComponentSpec.builder().clientApi(chosen);
        for (String topic : topics) {
            spec.input(valid(topic));
        }
        Resolution resolution = ClientApiResolver.resolve(spec.build());
        if (resolution instanceof Resolution.Rejected rejected) {
            throw new InvalidConfigurationException(rejected.message());
        }
        return resolution.orElseThrow();
    }

    /** Tells whether any topic of a consumer or a reader is beyond Pulsar's own. The others may be of any kind. */
    boolean needsSegments(Collection<String> topics, @Nullable Pattern pattern) throws PulsarClientException {
        boolean needs = false;
        for (String topic : topics) {
            needs |= resolve(List.of(TopicNames.withoutSegment(valid(topic)))) == ClientApi.V5;
        }
        if (pattern == null) {
            return needs;
        }
        boolean isScalable = TopicDomain.of(pattern.pattern()) == TopicDomain.SCALABLE;
        if (!isScalable && (needs || chosen == ClientApi.V5)) {
            throw new InvalidConfigurationException("The topicsPattern '" + pattern + "' finds classic topics, which"
                    + " rules out ClientApi.V5 and a topic:// dead letter topic: list the topics instead.");
        }
        return isScalable && resolve(List.of(pattern.pattern())) == ClientApi.V5;
    }

    CompletableFuture<Layout> layout(String topic) throws PulsarClientException {
        String name = valid(topic);
        if (TopicDomain.of(name) != TopicDomain.SCALABLE
                && !(chosen == ClientApi.V5 && TopicNames.isPersistent(name))) {
            throw new InvalidTopicNameException("'" + name
                    + "' has no segments: give a topic:// name, or a persistent:// one to a client with ClientApi.V5.");
        }
        return LayoutWatch.fetch(scope, name);
    }

    /** Returns the {@code topic://} names of those that are taken for classic topics, but have been migrated. */
    CompletableFuture<Set<String>> migrated(Collection<String> topics) {
        List<String> classic = topics.stream()
                .map(String::trim)
                .filter(topic -> chosen == null && TopicNames.isPersistent(topic))
                .toList();
        return Futures.each(classic, this::ifMigrated)
                .thenApply(found -> found.stream().flatMap(Optional::stream).collect(Collectors.toSet()));
    }

    /** If the look-up fails, the broker knows no scalable topics, or the fault is about to show with v4's own error. */
    private CompletableFuture<Optional<String>> ifMigrated(String topic) {
        return LayoutWatch.fetch(scope, topic)
                .handle((layout, failure) -> failure == null && layout.isScalable()
                        ? Optional.of(TopicNames.scalable(topic))
                        : Optional.empty());
    }

    private static String valid(String topic) throws InvalidTopicNameException {
        if (!TopicNames.isValid(topic.trim())) {
            throw new InvalidTopicNameException("Invalid topic name: '" + topic
                    + "'. A full name reads topic://tenant/namespace/name, or the same with persistent://.");
        }
        TopicNames.requireNoPartition(topic.trim());
        return topic.trim();
    }
}
