package io.github.v5adapters.resolver;

import java.util.Objects;

/**
 * Something that the rules accept, but that will be dropped or fail later. It never changes the
 * verdict, so a release may add warnings.
 *
 * @param kind what is wrong
 * @param subject the topic or pattern exactly as given, or the name of the setting
 * @param message one line, safe to log, that gives the way out; its wording may change in any release
 */
public record Warning(Kind kind, String subject, String message) {
    /** Checks that no component is null. */
    public Warning {
        Objects.requireNonNull(kind, "kind");
        Objects.requireNonNull(subject, "subject");
        Objects.requireNonNull(message, "message");
    }

    /** Returns the kind and the message, without the unescaped subject. */
    @Override
    public String toString() {
        return kind + ": " + message;
    }

    /** What a warning is about, in the order in which warnings are reported. The names are stable. */
    public enum Kind {
        /** There is a dead letter topic but no retry count, so no record ever goes there. */
        DEAD_LETTER_TOPIC_WITHOUT_RETRIES,
        /** A pattern is meant for scalable topics, but the result is V4, which cannot read them. */
        SCALABLE_PATTERN,
        /** The resolved client will refuse a topic's name. */
        MALFORMED_NAME,
        /** A name has a comma, so it is probably a list that was never split. */
        UNSPLIT_LIST,
        /** A producer setting has no counterpart in the V5 client. */
        IGNORED_PRODUCER_SETTING,
        /** A setting of the configuration that the spec was read from will not take effect. */
        UNUSED_SETTING
    }
}
