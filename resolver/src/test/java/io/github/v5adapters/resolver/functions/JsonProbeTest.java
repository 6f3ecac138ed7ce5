package io.github.v5adapters.resolver.functions;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class JsonProbeTest {
    private static final List<String> MEMBERS = List.of(
            "'n' : {\n'k':'v'}",
            "'\\u006e':{'':''}",
            "'n':{ }",
            "'n':null",
            "'n':['k']",
            "'\\n':{'k':'v'}",
            "'other':'n'",
            "'other':{'n':{'k':'v'}}",
            "'other':[{'n':{'k':1}},2]",
            "'other':'}\\'n\\':{\\'k\\\\'");

    @Test
    void theAnswerIsJacksons() throws IOException {
        ObjectMapper jackson = new ObjectMapper();
        for (String first : MEMBERS) {
            for (String second : MEMBERS) {
                String json = (" {" + first + ", " + second + "} {'n':{'trailing':1}}").replace('\'', '"');
                JsonNode member = jackson.readTree(json).path("n");

                assertThat(JsonProbe.hasNonEmptyObject(json, "n"))
                        .as(json)
                        .isEqualTo(member.isObject() && !member.isEmpty());
            }
        }
    }

    @Test
    void malformedTextGetsAnAnswer() {
        String json = "{\"\\u006e\\uzzzz\\\\\":[{\"n\":";
        for (int end = 0; end <= json.length(); end++) {
            assertThat(JsonProbe.hasNonEmptyObject(json.substring(0, end), "n")).isFalse();
        }
        assertThat(JsonProbe.hasNonEmptyObject("{".repeat(100_000), "n")).isFalse();
        assertThat(JsonProbe.hasNonEmptyObject("avro", "n")).isFalse();
    }
}
