package io.github.v5adapters.resolver;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.apache.pulsar.common.naming.TopicName;
import org.junit.jupiter.api.Test;

class TopicNamesTest {
    private static final List<String> SCHEMES = List.of(
            "", "topic://", "ToPiC://", "persistent://", "NON-PERSISTENT://", "non_persistent://", "://", "topic:/");
    private static final List<String> PARTS = List.of("a-=:._1", "", " ", "é");

    @Test
    void aNameIsWellFormedAndHasItsDomainExactlyAsPulsarParsesIt() {
        List<String> names = names();
        assertThat(names).anyMatch(TopicName::isValid).anyMatch(name -> !TopicName.isValid(name));

        for (String name : names) {
            assertThat(TopicNames.isWellFormed(name)).as("'%s'", name).isEqualTo(TopicName.isValid(name));
            if (TopicName.isValid(name)) {
                assertThat(TopicDomain.of("\t" + name + " ").prefix())
                        .isEqualTo(TopicName.get(name).getDomain().value() + "://");
            }
        }
    }

    @Test
    void onlyALeadingSchemeGivesADomain() {
        assertThat(TopicDomain.of(" Segment://a/b/c/0000-7fff-3")).isEqualTo(TopicDomain.SEGMENT);
        assertThat(TopicDomain.of("topic://short")).isEqualTo(TopicDomain.SCALABLE);
        assertThat(List.of("", "topic", "topics://a/b/c", "a,topic://a/b/c"))
                .extracting(TopicDomain::of)
                .containsOnly(TopicDomain.PERSISTENT);
    }

    /** Returns every scheme with every path of one to four parts. */
    private static List<String> names() {
        List<String> paths = new ArrayList<>(PARTS);
        List<String> longest = PARTS;
        for (int parts = 2; parts <= 4; parts++) {
            longest = longest.stream()
                    .flatMap(path -> PARTS.stream().map(part -> path + "/" + part))
                    .toList();
            paths.addAll(longest);
        }
        return SCHEMES.stream()
                .flatMap(scheme -> paths.stream().map(path -> (scheme + path).trim()))
                .toList();
    }
}
