package io.github.v5adapters.resolver.functions;

import java.util.HexFormat;

/**
 * Answers one question about a JSON object, in one pass and with no recursion, so that this module
 * needs no JSON library. It does not validate: malformed text gets some answer, never an exception.
 */
final class JsonProbe {
    private static final int END = -1;

    private final String json;
    private int position;

    private JsonProbe(String json) {
        this.json = json;
    }

    /**
     * Returns whether a top-level member is an object with at least one member of its own. As with
     * Pulsar's parser, the last of several with that name counts, and trailing text does not.
     */
    static boolean hasNonEmptyObject(String json, String name) {
        JsonProbe probe = new JsonProbe(json);
        boolean found = false;
        int depth = probe.skip('{') ? 1 : 0;
        while (depth > 0 && probe.peek() != END) {
            switch (json.charAt(probe.position++)) {
                case '{', '[' -> depth++;
                case '}', ']' -> depth--;
                case '"' -> {
                    if (probe.restOfString().equals(name) && depth == 1 && probe.skip(':')) {
                        boolean isObject = probe.skip('{');
                        depth += isObject ? 1 : 0;
                        found = isObject && probe.peek() == '"';
                    }
                }
                default -> {}
            }
        }
        return found;
    }

    /** Moves to the next character that is not white space, and returns it. */
    private int peek() {
        while (position < json.length() && json.charAt(position) <= ' ') {
            position++;
        }
        return position < json.length() ? json.charAt(position) : END;
    }

    private boolean skip(char expected) {
        if (peek() != expected) {
            return false;
        }
        position++;
        return true;
    }

    /** Reads past the closing quote. Only a Unicode escape can spell a letter, so no other is decoded. */
    private String restOfString() {
        StringBuilder text = new StringBuilder();
        while (position < json.length()) {
            char next = json.charAt(position++);
            if (next == '"') {
                break;
            } else if (next != '\\') {
                text.append(next);
            } else if (atUnicodeEscape()) {
                text.append((char) HexFormat.fromHexDigits(json, position + 1, position + 5));
                position += 5;
            } else {
                text.append(next);
                position++;
            }
        }
        return text.toString();
    }

    private boolean atUnicodeEscape() {
        return position + 5 <= json.length()
                && json.charAt(position) == 'u'
                && json.substring(position + 1, position + 5).chars().allMatch(HexFormat::isHexDigit);
    }
}
