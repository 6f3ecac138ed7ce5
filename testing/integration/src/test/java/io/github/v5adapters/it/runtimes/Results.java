package io.github.v5adapters.it.runtimes;

import static io.github.v5adapters.it.Numbers.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.v5adapters.it.Numbers;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads what a pipeline has written. */
final class Results {
    private Results() {}

    /** Returns the first {@code count} different numbers of a topic, in the order of their first appearance. */
    static List<Integer> distinct(Numbers topic, int count) throws Exception {
        Set<Integer> seen = new LinkedHashSet<>();
        try (var consumer = topic.stream()) {
            while (seen.size() < count) {
                var message = consumer.receive(PATIENCE);
                assertThat(message).as("result %d of %d", seen.size(), count).isNotNull();
                seen.add(message.value());
            }
        }
        return new ArrayList<>(seen);
    }

    static void assertInKeyOrder(List<Integer> numbers) {
        assertThat(numbers.stream()
                        .collect(Collectors.groupingBy(Numbers::keyOf))
                        .values())
                .allSatisfy(ofOneKey -> assertThat(ofOneKey).isSorted());
    }
}
