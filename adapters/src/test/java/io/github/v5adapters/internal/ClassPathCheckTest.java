package io.github.v5adapters.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClassPathCheckTest {
    @Test
    void theSupportedClientPasses() {
        assertThatCode(() -> ClassPathCheck.run(getClass().getClassLoader())).doesNotThrowAnyException();
    }

    @ParameterizedTest
    @CsvSource({
        "pulsar-client-all-5.0.1.jar, impl/PulsarClientImpl, subscribeSegmentAsync org/apache/pulsar/shade/io/netty",
        "application-fat.jar, impl/PulsarClientImpl, subscribeAsync",
        "pulsar-client-api-4.1.3.jar, api/PulsarClient, newProducer"
    })
    void aShadedOrOlderClientIsNamedWithTheExclusion(String name, String type, String content, @TempDir Path folder)
            throws Exception {
        Path jar = folder.resolve(name);
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry("org/apache/pulsar/client/" + type + ".class"));
            out.write(content.getBytes(UTF_8));
        }
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {jar.toUri().toURL()}, getClass().getClassLoader())) {
            assertThatThrownBy(() -> ClassPathCheck.run(loader))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll(name + "]", "Exclude org.apache.pulsar:pulsar-client");
        }
    }
}
