package io.github.v5adapters.resolver;

import java.util.Objects;

/**
 * One reason why a component is rejected.
 *
 * @param rule the rule that is broken
 * @param subject the offending topic or pattern exactly as given, or the name of the offending setting
 * @param message one line, safe to log, that gives the way out; its wording may change in any release
 */
public record Violation(Rule rule, String subject, String message) {
    /** Checks that no component is null. */
    public Violation {
        Objects.requireNonNull(rule, "rule");
        Objects.requireNonNull(subject, "subject");
        Objects.requireNonNull(message, "message");
    }

    /** Returns the rule and the message, without the unescaped subject. */
    @Override
    public String toString() {
        return rule + ": " + message;
    }
}
