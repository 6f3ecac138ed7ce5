package io.github.v5adapters.resolver;

import io.github.v5adapters.resolver.Endpoint.Role;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the rules need to know of a component: a function, a connector, or any other program that
 * reads and writes topics with one client. It is immutable, and any thread may use it.
 *
 * <p>It records that a feature is in use and never the feature's settings, so it holds no secret.
 */
public final class ComponentSpec {
    final Map<Endpoint, Set<InputFeature>> inputs;
    final @Nullable Endpoint output;
    final @Nullable Endpoint logTopic;
    final @Nullable Endpoint deadLetterTopic;
    final Subscription subscription;
    final Language runtime;
    final boolean effectivelyOnce;
    final boolean skipToLatest;
    final @Nullable Integer maxMessageRetries;
    final long timeoutMs;
    final Set<ProducerFeature> producerFeatures;
    final List<Warning> warnings;
    private final @Nullable ClientApi clientApi;

    private ComponentSpec(Builder builder) {
        inputs = Collections.unmodifiableMap(new LinkedHashMap<>(builder.inputs));
        output = builder.output;
        logTopic = builder.logTopic;
        deadLetterTopic = builder.deadLetterTopic;
        subscription = builder.subscription;
        runtime = builder.runtime;
        effectivelyOnce = builder.effectivelyOnce;
        skipToLatest = builder.skipToLatest;
        maxMessageRetries = builder.maxMessageRetries;
        timeoutMs = builder.timeoutMs;
        producerFeatures = Collections.unmodifiableSet(EnumSet.copyOf(builder.producerFeatures));
        warnings = List.copyOf(builder.warnings);
        clientApi = builder.clientApi;
    }

    /** Returns a builder for a Java component with a Shared subscription, no topic and no chosen API. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns a builder that starts from this spec. */
    public Builder toBuilder() {
        return new Builder(this);
    }

    /** Returns the client API that the user chose, or empty if the topics decide. */
    public Optional<ClientApi> clientApi() {
        return Optional.ofNullable(clientApi);
    }

    /**
     * Returns this spec as the successor of a stored one: its own choice of client API replaces the
     * stored choice, and with no choice it keeps the stored one. Nothing else is inherited, so this
     * spec must describe the whole component.
     */
    public ComponentSpec asUpdateOf(ComponentSpec stored) {
        Objects.requireNonNull(stored, "stored");
        return clientApi != null
                ? this
                : toBuilder().clientApi(stored.clientApi).build();
    }

    /** Returns the topics and patterns: the inputs as they were added, then output, log and dead letter topic. */
    List<Endpoint> endpoints() {
        return Stream.concat(
                        inputs.keySet().stream(),
                        Stream.of(output, logTopic, deadLetterTopic).filter(Objects::nonNull))
                .toList();
    }

    boolean consumesInOrder() {
        return !inputs.isEmpty() && (effectivelyOnce || subscription != Subscription.SHARED);
    }

    /** Returns the first few topics and the choice of client API, for logs. */
    @Override
    public String toString() {
        List<Endpoint> endpoints = endpoints();
        return "ComponentSpec" + endpoints.stream().limit(10).toList()
                + (endpoints.size() > 10 ? " and " + (endpoints.size() - 10) + " more" : "")
                + ", " + subscription + ", clientApi " + (clientApi == null ? "unset" : clientApi);
    }

    /** A v4 subscription type. All but {@link #SHARED} are ordered. */
    public enum Subscription {
        /** Unordered; the default. */
        SHARED,
        /** One consumer only. */
        EXCLUSIVE,
        /** One active consumer; {@code retainOrdering} in Pulsar Functions. */
        FAILOVER,
        /** One consumer for each key; {@code retainKeyOrdering} in Pulsar Functions. */
        KEY_SHARED
    }

    /** The language of the runtime that hosts a component. */
    public enum Language {
        /** Java, or another JVM language; the default. */
        JAVA,
        /** Python. */
        PYTHON,
        /** Go. */
        GO
    }

    /** Something that an input's consumer uses. */
    public enum InputFeature {
        /** It decrypts messages. */
        ENCRYPTION,
        /** It has a message payload processor. */
        PAYLOAD_PROCESSOR,
        /** It has free-form consumer properties. */
        CONSUMER_PROPERTIES
    }

    /** Something that the component's producers use. */
    public enum ProducerFeature {
        /** They encrypt messages. */
        ENCRYPTION,
        /** They limit their pending messages. */
        MAX_PENDING_MESSAGES,
        /** They limit their pending messages across partitions. */
        MAX_PENDING_MESSAGES_ACROSS_PARTITIONS,
        /** They batch by key. */
        KEY_BASED_BATCHING,
        /** They set how often round-robin routing moves to the next partition. */
        ROUND_ROBIN_SWITCH_FREQUENCY
    }

    /**
     * Collects a spec, for one thread at a time. It takes any name, however malformed: judging is
     * left to the resolver, which reports all problems together.
     */
    public static final class Builder {
        private final Map<Endpoint, Set<InputFeature>> inputs = new LinkedHashMap<>();
        private final EnumSet<ProducerFeature> producerFeatures = EnumSet.noneOf(ProducerFeature.class);
        private final List<Warning> warnings = new ArrayList<>();
        private @Nullable Endpoint output;
        private @Nullable Endpoint logTopic;
        private @Nullable Endpoint deadLetterTopic;
        private Subscription subscription = Subscription.SHARED;
        private Language runtime = Language.JAVA;
        private boolean effectivelyOnce;
        private boolean skipToLatest;
        private @Nullable Integer maxMessageRetries;
        private long timeoutMs;
        private @Nullable ClientApi clientApi;

        private Builder() {}

        private Builder(ComponentSpec spec) {
            inputs.putAll(spec.inputs);
            producerFeatures.addAll(spec.producerFeatures);
            warnings.addAll(spec.warnings);
            output = spec.output;
            logTopic = spec.logTopic;
            deadLetterTopic = spec.deadLetterTopic;
            subscription = spec.subscription;
            runtime = spec.runtime;
            effectivelyOnce = spec.effectivelyOnce;
            skipToLatest = spec.skipToLatest;
            maxMessageRetries = spec.maxMessageRetries;
            timeoutMs = spec.timeoutMs;
            clientApi = spec.clientApi;
        }

        /** Adds an input topic. A name that is added twice is one input. */
        public Builder input(String topic) {
            return input(topic, Set.of());
        }

        /** Adds an input topic whose consumer uses some features. They join any that it already has. */
        public Builder input(String topic, Set<InputFeature> features) {
            return add(new Endpoint(Objects.requireNonNull(topic, "topic"), Role.INPUT), features);
        }

        /** Adds an input pattern. A pattern is not a topic: even a {@code topic://} one does not select V5. */
        public Builder inputPattern(String pattern) {
            return inputPattern(pattern, Set.of());
        }

        /** Adds an input pattern whose consumer uses some features. They join any that it already has. */
        public Builder inputPattern(String pattern, Set<InputFeature> features) {
            return add(new Endpoint(Objects.requireNonNull(pattern, "pattern"), Role.PATTERN), features);
        }

        /** Sets the output topic. Null or empty means none. */
        public Builder output(@Nullable String topic) {
            output = optional(topic, Role.OUTPUT);
            return this;
        }

        /** Sets the log topic. Null or empty means none. */
        public Builder logTopic(@Nullable String topic) {
            logTopic = optional(topic, Role.LOG);
            return this;
        }

        /**
         * Sets the dead letter topic. Null or empty means none. Without {@link #maxMessageRetries} it
         * still counts as one of the component's topics, and draws a warning.
         */
        public Builder deadLetterTopic(@Nullable String topic) {
            deadLetterTopic = optional(topic, Role.DEAD_LETTER);
            return this;
        }

        /**
         * Sets how often a failed record is delivered again before it goes to the dead letter topic.
         * By default there is no limit.
         *
         * @throws IllegalArgumentException if the count is negative
         */
        public Builder maxMessageRetries(int count) {
            if (count < 0) {
                throw new IllegalArgumentException(
                        "maxMessageRetries is " + count + ": use 0 or more, or leave it unset for no limit.");
            }
            maxMessageRetries = count;
            return this;
        }

        /** Sets the time after which an unfinished record is delivered again. Zero or less means never. */
        public Builder timeoutMs(long millis) {
            timeoutMs = millis;
            return this;
        }

        /** Sets the subscription type of the inputs. */
        public Builder subscription(Subscription type) {
            subscription = Objects.requireNonNull(type, "type");
            return this;
        }

        /** Sets whether processing is effectively once, which makes any subscription an ordered one. */
        public Builder effectivelyOnce(boolean enabled) {
            effectivelyOnce = enabled;
            return this;
        }

        /** Sets whether the component skips its backlog at each start. */
        public Builder skipToLatest(boolean enabled) {
            skipToLatest = enabled;
            return this;
        }

        /** Sets the language of the runtime. */
        public Builder runtime(Language language) {
            runtime = Objects.requireNonNull(language, "language");
            return this;
        }

        /** Adds a feature that the producers use. */
        public Builder producerFeature(ProducerFeature feature) {
            producerFeatures.add(Objects.requireNonNull(feature, "feature"));
            return this;
        }

        /** Sets the user's choice of client API. With null, the topics decide. */
        public Builder clientApi(@Nullable ClientApi api) {
            clientApi = api;
            return this;
        }

        /** Adds a warning that arose while reading a configuration. An accepted result passes it on. */
        public Builder warning(Warning warning) {
            warnings.add(Objects.requireNonNull(warning, "warning"));
            return this;
        }

        /** Returns the spec, which later calls to this builder do not change. */
        public ComponentSpec build() {
            return new ComponentSpec(this);
        }

        private Builder add(Endpoint input, Set<InputFeature> features) {
            inputs.merge(input, Set.copyOf(features), (known, added) -> {
                Set<InputFeature> all = new HashSet<>(known);
                all.addAll(added);
                return Set.copyOf(all);
            });
            return this;
        }

        private static @Nullable Endpoint optional(@Nullable String topic, Role role) {
            return topic == null || topic.isEmpty() ? null : new Endpoint(topic, role);
        }
    }
}
