package io.github.v5adapters.flink.internal;

import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The checks of the builders, which run while a job is planned. */
public final class Checks {
    private static final Pattern TOPIC = Pattern.compile("topic://[^/\\s]+/[^/\\s]+/[^/\\s]+");

    private Checks() {}

    public static void require(boolean holds, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(problem);
        }
    }

    /** Returns a value that the builder's method of the given name must have set. */
    public static <V> V isSet(@Nullable V value, String method) {
        if (value == null) {
            throw new IllegalStateException("A required setting is missing: call " + method + ".");
        }
        return value;
    }

    public static String topic(String name) {
        require(
                TOPIC.matcher(name).matches(),
                "'" + name + "' is not a scalable topic's full name, which reads topic://tenant/namespace/name.");
        return name;
    }

    /** Takes a classic topic's name too. */
    public static String readableTopic(String name) {
        require(
                TOPIC.matcher(name.replaceFirst("^persistent://", "topic://")).matches()
                        && !name.matches(".*-partition-\\d+"),
                "'" + name
                        + "' is not a whole topic's full name, which reads topic://tenant/namespace/name, or the same with persistent://.");
        return name;
    }

    /** The error leaves the URL out, since it may hold a password. */
    public static String url(String url, String what, String... schemes) {
        require(
                Arrays.stream(schemes).anyMatch(scheme -> url.startsWith(scheme + "://")),
                "The " + what + " must begin with " + String.join(":// or ", schemes) + "://.");
        return url;
    }
}
