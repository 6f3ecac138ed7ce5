package io.github.v5adapters.internal;

import java.lang.reflect.Constructor;
import java.lang.reflect.Method;

/** Calls private constructors and methods of V5's implementation. */
final class V5Members {
    private static final String PACKAGE = "org.apache.pulsar.client.impl.v5.";

    private V5Members() {}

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

    /** Calls the one constructor of a class in V5's implementation package that has this many parameters. */
    static Object create(String className, Object... arguments) {
        String name = PACKAGE + className;
        try {
            for (Constructor<?> constructor : load(className).getDeclaredConstructors()) {
                if (constructor.getParameterCount() == arguments.length) {
                    constructor.setAccessible(true);
                    return constructor.newInstance(arguments);
                }
            }
            throw new NoSuchMethodException(name);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            throw PulsarInternals.unsupported("a constructor of " + name, e);
        }
    }

    /** Calls a private method that takes nothing and throws nothing checked. */
    static Object call(Object owner, String name) {
        try {
            Method method = owner.getClass().getDeclaredMethod(name);
            method.setAccessible(true);
            return method.invoke(owner);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            throw PulsarInternals.unsupported(owner.getClass().getName() + "." + name + "()", e);
        }
    }

    private static Class<?> load(String className) throws ClassNotFoundException {
        return Class.forName(PACKAGE + className, false, V5Members.class.getClassLoader());
    }
}
