package io.github.v5adapters.resolver;

import static io.github.v5adapters.resolver.internal.Quoting.quote;

/** A topic or pattern, and what the component uses it for. */
record Endpoint(String name, Role role) {
    enum Role {
        INPUT("input"),
        PATTERN("input pattern"),
        OUTPUT("output"),
        LOG("log topic"),
        DEAD_LETTER("dead letter topic");

        private final String label;

        Role(String label) {
            this.label = label;
        }
    }

    TopicDomain domain() {
        return TopicDomain.of(name);
    }

    boolean isPattern() {
        return role == Role.PATTERN;
    }

    /** Returns the form that messages use, such as {@code 'logs' (log topic)}. */
    @Override
    public String toString() {
        return quote(name) + " (" + role.label + ")";
    }
}
