package io.github.v5adapters.resolver;

import static io.github.v5adapters.resolver.internal.Quoting.quote;

import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One of Pulsar's two Java client APIs. */
public enum ClientApi {
    /** The classic client, {@code org.apache.pulsar.client.api}. It cannot reach scalable topics. */
    V4,
    /** The client of {@code org.apache.pulsar.client.api.v5}, for scalable and persistent topics. */
    V5;

    /**
     * Reads a user's choice, in any letter case and with any outer spaces.
     *
     * @return the choice, or empty if the text is null, blank or {@code AUTO}
     * @throws IllegalArgumentException for any other text, so that a typing error never means "unset"
     */
    public static Optional<ClientApi> parse(@Nullable String text) {
        if (text == null) {
            return Optional.empty();
        }
        return switch (text.strip().toUpperCase(Locale.ROOT)) {
            case "", "AUTO" -> Optional.empty();
            case "V4" -> Optional.of(V4);
            case "V5" -> Optional.of(V5);
            default ->
                throw new IllegalArgumentException(
                        "Unknown clientApi " + quote(text) + ": use V4, V5, or AUTO to pick by the topics.");
        };
    }
}
