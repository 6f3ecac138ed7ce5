package io.github.v5adapters.internal;

import io.github.v5adapters.internal.PulsarInternals.PrivateField;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Pulsar's configuration objects as named settings. V5's builders keep the same objects as v4's, and have methods for
 * only some of their fields, so a setting is carried over by copying its field.
 */
public final class Configurations {
    private static final List<PrivateField<Object>> OF_V5_BUILDERS = List.of(
            PulsarInternals.v5Field("PulsarClientBuilderV5", "conf", Object.class),
            PulsarInternals.v5Field("ProducerBuilderV5", "conf", Object.class),
            PulsarInternals.v5Field("QueueConsumerBuilderV5", "conf", Object.class),
            PulsarInternals.v5Field("StreamConsumerBuilderV5", "conf", Object.class));

    private static final ClassValue<Map<String, Field>> FIELDS = new ClassValue<>() {
        @Override
        protected Map<String, Field> computeValue(Class<?> type) {
            Map<String, Field> fields = new LinkedHashMap<>();
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic()) {
                    field.setAccessible(true);
                    fields.put(field.getName(), field);
                }
            }
            return Collections.unmodifiableMap(fields);
        }
    };

    private Configurations() {}

    /** Fails at set-up if this Pulsar version's V5 builders keep their settings differently. */
    public static void requireSupport() {
        OF_V5_BUILDERS.forEach(PrivateField::require);
    }

    /** Returns the configuration object inside a V5 client, producer, queue or stream builder. */
    public static Object of(Object v5Builder) {
        return OF_V5_BUILDERS.stream()
                .filter(conf -> conf.isOn(v5Builder))
                .findFirst()
                .orElseThrow(() -> PulsarInternals.unsupported(
                        "conf in " + v5Builder.getClass().getName(), null))
                .get(v5Builder);
    }

    /** Returns the names of all settings, which are also the keys of {@code loadConf}. */
    public static Set<String> names(Object conf) {
        return FIELDS.get(conf.getClass()).keySet();
    }

    /** Returns the names of the settings that are not at their defaults. */
    public static List<String> changed(Object conf) {
        Object defaults;
        try {
            defaults = conf.getClass().getConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw PulsarInternals.unsupported(
                    "a public constructor of " + conf.getClass().getName(), e);
        }
        return names(conf).stream()
                .filter(name -> !Objects.equals(get(conf, name), get(defaults, name)))
                .toList();
    }

    public static void copy(Collection<String> names, Object from, Object to) {
        names.forEach(name -> set(to, name, get(from, name)));
    }

    /** Puts back what {@code loadConf} has dropped: it goes through JSON, which leaves out listeners, keys and more. */
    public static void restoreAfterLoad(Object before, Object after, Set<String> loaded) {
        copy(changed(before).stream().filter(name -> !loaded.contains(name)).toList(), before, after);
    }

    public static @Nullable Object get(Object conf, String name) {
        try {
            return field(conf, name).get(conf);
        } catch (IllegalAccessException e) {
            throw PulsarInternals.unsupported("access to the setting " + name, e);
        }
    }

    public static void set(Object conf, String name, @Nullable Object value) {
        try {
            field(conf, name).set(conf, value);
        } catch (IllegalAccessException e) {
            throw PulsarInternals.unsupported("access to the setting " + name, e);
        }
    }

    private static Field field(Object conf, String name) {
        Field field = FIELDS.get(conf.getClass()).get(name);
        if (field == null) {
            throw PulsarInternals.unsupported(conf.getClass().getName() + "." + name, null);
        }
        return field;
    }
}
