package io.github.v5adapters.flink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Holds a format to the bytes that a release wrote. A fixture never changes: a new version gets a new file. */
public final class StateFixtures {
    private StateFixtures() {}

    /** Checks the format's latest version. */
    public static <S> void assertStoredAs(String name, SimpleVersionedSerializer<S> format, S state)
            throws IOException {
        int version = format.getVersion();
        byte[] stored = assertOpens(name, version, format, state);
        assertThat(format.serialize(state)).isEqualTo(stored);
        assertThatThrownBy(() -> format.deserialize(version + 1, stored))
                .hasMessageContaining("version " + (version + 1));
    }

    /** Returns the stored bytes. */
    public static <S> byte[] assertOpens(String name, int version, SimpleVersionedSerializer<S> format, S state)
            throws IOException {
        byte[] stored;
        try (InputStream in = StateFixtures.class.getResourceAsStream("/state/" + name + "-v" + version + ".hex")) {
            stored =
                    HexFormat.of().parseHex(new String(requireNonNull(in).readAllBytes(), UTF_8).replaceAll("\\s", ""));
        }
        assertThat(format.deserialize(version, stored)).isEqualTo(state);
        for (int length = 0; length <= stored.length + 1; length++) {
            byte[] damaged = Arrays.copyOf(stored, length);
            if (length != stored.length) {
                assertThatThrownBy(() -> format.deserialize(version, damaged)).isInstanceOf(IOException.class);
            }
        }
        return stored;
    }
}
