package io.github.v5adapters.client;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.Map;
import org.apache.pulsar.client.api.MessagePayloadProcessor;

/** Loads a payload processor that a configuration names, as in PIP-412. Any thread may call it. */
public final class PayloadProcessors {
    private PayloadProcessors() {}

    /**
     * Returns a new processor, for {@code ConsumerBuilder.messagePayloadProcessor}. A configuration goes to the class's
     * public constructor that takes a {@link Map}. With an empty one, a constructor without parameters is preferred.
     *
     * @param className a public class that implements {@link MessagePayloadProcessor}
     * @param config its settings, which no error shows
     * @param loader the loader of the class, such as the thread's context class loader
     * @throws IllegalArgumentException if the class is missing or unfit, or its constructor throws
     */
    public static MessagePayloadProcessor load(String className, Map<String, ?> config, ClassLoader loader) {
        requireNonNull(config, "config");
        String problem = "Cannot load the payload processor '" + requireNonNull(className, "className") + "'";
        try {
            Class<?> type = Class.forName(className, false, loader);
            if (!MessagePayloadProcessor.class.isAssignableFrom(type)) {
                throw new IllegalArgumentException(problem + ": it must implement MessagePayloadProcessor.");
            }
            return instantiate(type.asSubclass(MessagePayloadProcessor.class), config);
        } catch (ClassNotFoundException e) {
            throw new IllegalArgumentException(
                    problem + ": check the name, and that its jar is in the given loader.", e);
        } catch (InvocationTargetException e) {
            throw new IllegalArgumentException(problem + ", as its constructor threw: check its config.", e.getCause());
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(
                    problem + ": it must be a public class with a public constructor that takes a Map"
                            + (config.isEmpty() ? " or nothing." : ", or its config would be dropped."),
                    e);
        }
    }

    private static MessagePayloadProcessor instantiate(
            Class<? extends MessagePayloadProcessor> type, Map<String, ?> config) throws ReflectiveOperationException {
        if (config.isEmpty() && Arrays.stream(type.getConstructors()).anyMatch(c -> c.getParameterCount() == 0)) {
            return type.getConstructor().newInstance();
        }
        return type.getConstructor(Map.class).newInstance(config);
    }
}
