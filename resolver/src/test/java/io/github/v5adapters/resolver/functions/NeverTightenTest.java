package io.github.v5adapters.resolver.functions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.github.v5adapters.resolver.ClientApiResolver;
import io.github.v5adapters.resolver.ComponentSpec;
import io.github.v5adapters.resolver.Resolution;
import io.github.v5adapters.resolver.Rule;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.pulsar.common.functions.FunctionConfig;
import org.apache.pulsar.common.io.SinkConfig;
import org.apache.pulsar.common.io.SourceConfig;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class NeverTightenTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    @TestFactory
    Stream<DynamicTest> whatWasAcceptedStaysAcceptedWithTheSameClientAndConsumer() throws IOException {
        try (InputStream file = getClass().getResourceAsStream("/accepted-specs.txt")) {
            return new String(file.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.isBlank() && !line.startsWith("#"))
                    .map(line -> DynamicTest.dynamicTest(line, () -> assertAccepted(line)));
        }
    }

    private static void assertAccepted(String line) throws IOException {
        int brace = line.indexOf('{');
        String[] words = line.substring(0, brace).split(" +", -1);
        String json = line.substring(brace);
        ComponentSpec spec = switch (words[2]) {
            case "function" -> FunctionSpecs.of(JSON.readValue(json, FunctionConfig.class));
            case "source" -> FunctionSpecs.of(JSON.readValue(json, SourceConfig.class));
            case "sink" -> FunctionSpecs.of(JSON.readValue(json, SinkConfig.class));
            default -> throw new AssertionError("Unknown kind in: " + line);
        };
        Set<Rule> waived = EnumSet.noneOf(Rule.class);
        Arrays.stream(words, 3, words.length - 1).map(Rule::valueOf).forEach(waived::add);

        assertThat(ClientApiResolver.resolve(spec, waived))
                .as(line)
                .isInstanceOfSatisfying(
                        Resolution.Accepted.class,
                        accepted -> assertThat(accepted.api() + " "
                                        + accepted.consumerModel()
                                                .map(Enum::name)
                                                .orElse("-"))
                                .as(line)
                                .isEqualTo(words[0] + " " + words[1]));
    }
}
