package io.github.v5adapters.resolver;

import java.util.Objects;

/** The kind of topic that a name addresses. */
public enum TopicDomain {
    /** {@code topic://}: a scalable topic, which only the V5 client can reach. */
    SCALABLE("topic://"),
    /** {@code segment://}: one part of a scalable topic, which applications do not address. */
    SEGMENT("segment://"),
    /** {@code persistent://}, which is also the domain of a short name. */
    PERSISTENT("persistent://"),
    /** {@code non-persistent://}, which only the v4 client can reach. */
    NON_PERSISTENT("non-persistent://");

    private static final TopicDomain[] ALL = values();

    private final String prefix;

    TopicDomain(String prefix) {
        this.prefix = prefix;
    }

    /**
     * Returns the domain of a name, which it does not validate: a name with no domain, or with one
     * that Pulsar does not know, is {@link #PERSISTENT}. The scheme's letter case and outer spaces
     * make no difference. A migrated topic is {@code PERSISTENT} under its old name.
     */
    public static TopicDomain of(String topicName) {
        // trim, not strip: the v4 builders remove exactly these characters.
        String name = Objects.requireNonNull(topicName, "topicName").trim();
        for (TopicDomain domain : ALL) {
            if (domain.starts(name)) {
                return domain;
            }
        }
        return PERSISTENT;
    }

    boolean starts(String trimmedName) {
        return trimmedName.regionMatches(true, 0, prefix, 0, prefix.length());
    }

    String prefix() {
        return prefix;
    }
}
