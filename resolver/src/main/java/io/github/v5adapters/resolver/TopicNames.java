package io.github.v5adapters.resolver;

import java.util.regex.Pattern;

/** The syntax of topic names, as Pulsar's clients parse them. */
final class TopicNames {
    private static final Pattern TENANT_OR_NAMESPACE = Pattern.compile("[\\w=:.-]+");

    private TopicNames() {}

    /** Returns whether a name with no outer spaces is valid. It does not check a segment's range. */
    static boolean isWellFormed(String name) {
        TopicDomain domain = TopicDomain.of(name);
        boolean hasDomain = domain.starts(name);
        if (!hasDomain && name.contains("://")) {
            return false;
        }
        String[] parts =
                name.substring(hasDomain ? domain.prefix().length() : 0).split("/", 3);
        if (parts.length == 1 && !hasDomain) {
            return !name.isBlank();
        }
        boolean mayHaveSlashes = domain == TopicDomain.SCALABLE || domain == TopicDomain.SEGMENT;
        return parts.length == 3
                && TENANT_OR_NAMESPACE.matcher(parts[0]).matches()
                && TENANT_OR_NAMESPACE.matcher(parts[1]).matches()
                && !parts[2].isBlank()
                && (mayHaveSlashes || !parts[2].contains("/"));
    }
}
