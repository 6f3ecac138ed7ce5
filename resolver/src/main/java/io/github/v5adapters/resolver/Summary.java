package io.github.v5adapters.resolver;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;

/** Lists findings so that many of one kind cannot bury another kind. */
final class Summary {
    private static final int SHOWN_OF_A_KIND = 5;

    private Summary() {}

    /** Returns an indented line for each finding shown, each after a line break. */
    static <T> String lines(List<T> findings, Function<T, Enum<?>> kindOf) {
        StringBuilder text = new StringBuilder();
        findings.stream()
                .collect(groupingBy(kindOf, LinkedHashMap::new, toList()))
                .forEach((kind, alike) -> {
                    alike.stream().limit(SHOWN_OF_A_KIND).forEach(finding -> text.append("\n  " + finding));
                    if (alike.size() > SHOWN_OF_A_KIND) {
                        text.append("\n  " + kind + ": and " + (alike.size() - SHOWN_OF_A_KIND) + " more.");
                    }
                });
        return text.toString();
    }
}
