package io.github.v5adapters.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the manual to the code. The formatter decides where lines break, so white space does not count. */
class SnippetsTest {
    private static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
    private static final Pattern IN_PAGE = Pattern.compile("(?s)```java\n(.*?)```");
    private static final Pattern IN_SOURCE = Pattern.compile("(?s)// snippet: [\\w-]+\n(.*?)// end snippet");
    private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]+)");

    @Test
    void everyJavaSnippetIsCompiled() throws IOException {
        List<String> compiled = new ArrayList<>();
        for (Path source : files(".java")) {
            matches(IN_SOURCE, source).forEach(snippet -> compiled.add(withoutSpace(snippet)));
        }
        assertThat(matches(IN_PAGE, ROOT.resolve("README.md"))).isNotEmpty();
        for (Path page : files(".md")) {
            assertThat(matches(IN_PAGE, page))
                    .as("the snippets of %s", page)
                    .allMatch(snippet -> compiled.contains(withoutSpace(snippet)));
        }
    }

    @Test
    void everyLinkLeadsToAFile() throws IOException {
        for (Path page : files(".md")) {
            assertThat(matches(LINK, page))
                    .allSatisfy(link -> assertThat(page.resolveSibling(link)).exists());
        }
    }

    private static List<Path> files(String suffix) throws IOException {
        try (Stream<Path> all = Files.walk(ROOT)) {
            return all.filter(file -> file.toString().endsWith(suffix))
                    .filter(file -> !ROOT.relativize(file).toString().contains("target"))
                    .toList();
        }
    }

    private static List<String> matches(Pattern pattern, Path file) throws IOException {
        return pattern.matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static String withoutSpace(String code) {
        return code.replaceAll("\\s", "");
    }
}
