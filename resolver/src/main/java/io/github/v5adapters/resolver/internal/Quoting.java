package io.github.v5adapters.resolver.internal;

import java.util.HexFormat;

/** Makes a user's text safe to put in a message. */
public final class Quoting {
    /** The most code points shown from each end of a text. It keeps the size of a message constant. */
    private static final int END_LENGTH = 100;

    private Quoting() {}

    /** Returns the text in single quotes, with invisible characters escaped and a long middle left out. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("'");
        // A code point is at most two chars, so a text beyond this length has a middle.
        if (text.length() <= 4 * END_LENGTH) {
            escape(text, quoted);
        } else {
            escape(text.substring(0, text.offsetByCodePoints(0, END_LENGTH)), quoted);
            quoted.append("'...'");
            escape(text.substring(text.offsetByCodePoints(text.length(), -END_LENGTH)), quoted);
        }
        return quoted.append('\'').toString();
    }

    private static void escape(String text, StringBuilder out) {
        text.codePoints().forEach(codePoint -> {
            switch (codePoint) {
                case '\n' -> out.append("\\n");
                case '\r' -> out.append("\\r");
                case '\t' -> out.append("\\t");
                case '\\' -> out.append("\\\\");
                case '\'' -> out.append("\\'");
                default -> {
                    if (isVisible(codePoint)) {
                        out.appendCodePoint(codePoint);
                    } else {
                        for (char unit : Character.toChars(codePoint)) {
                            out.append("\\u").append(HexFormat.of().toHexDigits(unit));
                        }
                    }
                }
            }
        });
    }

    private static boolean isVisible(int codePoint) {
        return switch (Character.getType(codePoint)) {
            case Character.CONTROL,
                    Character.FORMAT,
                    Character.SURROGATE,
                    Character.LINE_SEPARATOR,
                    Character.PARAGRAPH_SEPARATOR -> false;
            case Character.SPACE_SEPARATOR -> codePoint == ' ';
            default -> true;
        };
    }
}
