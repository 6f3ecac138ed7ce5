package io.github.v5adapters.internal;

import io.github.v5adapters.internal.PulsarInternals.PrivateField;
import java.lang.reflect.Field;
import java.lang.reflect.Method;

/** Reaches the members of V5's implementation whose types are themselves private, and so cannot be named. */
final class V5Members {
    private static final String PACKAGE = "org.apache.pulsar.client.impl.v5.";

    private V5Members() {}

    /** As {@link PulsarInternals#v5Field}, whatever the field's type is. */
    static PrivateField<Object> field(String className, String name) {
        String description = PACKAGE + className + "." + name;
        try {
            Field field = load(className).getDeclaredField(name);
            field.setAccessible(true);
            return new PrivateField<>(description, field, null);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            return new PrivateField<>(description, null, e);
        }
    }

    /** Calls a private method that takes a {@code long} and throws nothing checked. */
    static Object call(String className, String name, Object owner, long argument) {
        try {
            Method method = load(className).getDeclaredMethod(name, long.class);
            method.setAccessible(true);
            return method.invoke(owner, argument);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            throw PulsarInternals.unsupported(PACKAGE + className + "." + name + "(long)", e);
        }
    }

    private static Class<?> load(String className) throws ClassNotFoundException {
        return Class.forName(PACKAGE + className, false, V5Members.class.getClassLoader());
    }
}
