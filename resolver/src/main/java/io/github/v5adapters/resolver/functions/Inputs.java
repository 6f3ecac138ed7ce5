package io.github.v5adapters.resolver.functions;

import io.github.v5adapters.resolver.ComponentSpec;
import io.github.v5adapters.resolver.ComponentSpec.InputFeature;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.pulsar.common.functions.ConsumerConfig;
import org.apache.pulsar.common.functions.FunctionConfig;
import org.apache.pulsar.common.io.SinkConfig;
import org.jspecify.annotations.Nullable;

/**
 * The inputs that a configuration's several fields name. The order of reading is the worker's, and
 * it matters: a name is one input, the last field to give it decides whether it is a pattern, and
 * its features add up.
 */
final class Inputs {
    private final Map<String, Input> byName = new LinkedHashMap<>();

    private static final class Input {
        final Set<InputFeature> features = EnumSet.noneOf(InputFeature.class);
        boolean isPattern;
    }

    private Inputs() {}

    static Inputs of(FunctionConfig config) {
        Inputs inputs = new Inputs();
        inputs.topics("inputs", config.getInputs());
        inputs.pattern(config.getTopicsPattern());
        inputs.topics(
                "customSerdeInputs", orEmpty(config.getCustomSerdeInputs()).keySet());
        orEmpty(config.getCustomSchemaInputs()).forEach(inputs::customSchema);
        orEmpty(config.getInputSpecs()).forEach(inputs::inputSpec);
        return inputs;
    }

    static Inputs of(SinkConfig config) {
        Inputs inputs = new Inputs();
        inputs.topics("inputs", config.getInputs());
        inputs.pattern(config.getTopicsPattern());
        inputs.topics(
                "topicToSerdeClassName",
                orEmpty(config.getTopicToSerdeClassName()).keySet());
        inputs.topics(
                "topicToSchemaType", orEmpty(config.getTopicToSchemaType()).keySet());
        orEmpty(config.getInputSpecs()).forEach(inputs::inputSpec);
        return inputs;
    }

    void addTo(ComponentSpec.Builder spec) {
        byName.forEach((name, input) -> {
            if (input.isPattern) {
                spec.inputPattern(name, input.features);
            } else {
                spec.input(name, input.features);
            }
        });
    }

    private void topics(String field, @Nullable Collection<String> names) {
        if (names != null) {
            names.forEach(name -> put(field, name, false));
        }
    }

    private void pattern(@Nullable String pattern) {
        if (pattern != null && !pattern.isEmpty()) {
            put("topicsPattern", pattern, true);
        }
    }

    /** The value is a {@link ConsumerConfig} in JSON. Of our features, the worker takes only one from it. */
    private void customSchema(String name, @Nullable String json) {
        Set<InputFeature> features = put("customSchemaInputs", name, false);
        if (json != null && JsonProbe.hasNonEmptyObject(json, "consumerProperties")) {
            features.add(InputFeature.CONSUMER_PROPERTIES);
        }
    }

    private void inputSpec(String name, @Nullable ConsumerConfig consumer) {
        Set<InputFeature> features = put("inputSpecs", name, consumer != null && consumer.isRegexPattern());
        if (consumer == null) {
            return;
        }
        if (consumer.getCryptoConfig() != null) {
            features.add(InputFeature.ENCRYPTION);
        }
        if (consumer.getMessagePayloadProcessorConfig() != null) {
            features.add(InputFeature.PAYLOAD_PROCESSOR);
        }
        if (!orEmpty(consumer.getConsumerProperties()).isEmpty()) {
            features.add(InputFeature.CONSUMER_PROPERTIES);
        }
    }

    /** Records an input, and returns its features for the caller to add to. */
    private Set<InputFeature> put(String field, @Nullable String name, boolean isPattern) {
        if (name == null) {
            throw new IllegalArgumentException(field + " has a null topic name: remove the entry, or name a topic.");
        }
        Input input = byName.computeIfAbsent(name, unused -> new Input());
        input.isPattern = isPattern;
        return input.features;
    }

    private static <V> Map<String, V> orEmpty(@Nullable Map<String, V> map) {
        return map == null ? Map.of() : map;
    }
}
