package io.github.v5adapters.resolver.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.v5adapters.resolver.ClientApi;
import io.github.v5adapters.resolver.ClientApiResolver;
import io.github.v5adapters.resolver.ComponentSpec;
import io.github.v5adapters.resolver.functions.FunctionSpecs;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.common.functions.FunctionConfig;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Runs the compiled module in JVMs of their own, which have nothing but what each test names. */
@Timeout(120)
class PackagingTest {
    private static final String MODULE = "io.github.v5adapters.resolver";

    /** Resolves with the builder. */
    static final class Plain {
        private Plain() {}

        public static void main(String[] args) {
            System.out.print(ClientApiResolver.resolve(
                    ComponentSpec.builder().input("topic://a/b/c").build()));
        }
    }

    /** Resolves through the bridge. */
    static final class Bridged {
        private Bridged() {}

        public static void main(String[] args) {
            FunctionConfig config =
                    FunctionConfig.builder().inputs(List.of("topic://a/b/c")).build();
            System.out.print(ClientApiResolver.resolve(FunctionSpecs.of(config)));
        }
    }

    @Test
    void theModuleExportsItsApiAndNothingElse() throws Exception {
        ModuleDescriptor module = ModuleFinder.of(Path.of(pathOf(ClientApi.class)))
                .find(MODULE)
                .orElseThrow()
                .descriptor();

        assertThat(module.exports())
                .extracting(ModuleDescriptor.Exports::source)
                .containsExactlyInAnyOrder(MODULE, MODULE + ".functions");
    }

    @Test
    void worksWithoutPulsarOnTheClassPath() throws Exception {
        assertResolves("-cp", pathOf(ClientApi.class, Plain.class), Plain.class.getName());
    }

    @Test
    void anotherModuleCompilesAndRunsWithoutPulsar(@TempDir Path folder) throws Exception {
        Path descriptor =
                Files.writeString(folder.resolve("module-info.java"), "module app { requires " + MODULE + "; }");
        Path main = Files.writeString(folder.resolve("Main.java"), """
                package app;
                import io.github.v5adapters.resolver.*;
                public class Main {
                    public static void main(String[] args) {
                        ComponentSpec spec = ComponentSpec.builder().input("topic://a/b/c").build();
                        System.out.print(ClientApiResolver.resolve(spec));
                    }
                }
                """);
        String classes = folder.resolve("classes").toString();
        StringWriter errors = new StringWriter();
        PrintWriter out = new PrintWriter(errors);

        int status = ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(
                        out,
                        out,
                        "-proc:none",
                        "-cp",
                        classes,
                        "-p",
                        pathOf(ClientApi.class, NullMarked.class),
                        "-d",
                        classes,
                        descriptor.toString(),
                        main.toString());

        assertThat(status).as("%s", errors).isZero();
        assertResolves("-p", classes + File.pathSeparator + pathOf(ClientApi.class), "-m", "app/app.Main");
    }

    @Test
    void theBridgeWorksWithPulsarOnTheModulePath() throws Exception {
        assertResolves(
                "-p",
                pathOf(ClientApi.class, FunctionConfig.class),
                "--add-modules",
                "ALL-MODULE-PATH",
                "-cp",
                pathOf(Bridged.class, SubscriptionInitialPosition.class),
                Bridged.class.getName());
    }

    @Test
    void theModulesBridgeWorksWithPulsarOnTheClassPath() throws Exception {
        assertResolves(
                "-p",
                pathOf(ClientApi.class),
                "--add-modules",
                MODULE,
                "-cp",
                pathOf(Bridged.class, FunctionConfig.class, SubscriptionInitialPosition.class),
                Bridged.class.getName());
    }

    private static void assertResolves(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(arguments));
        Process java = new ProcessBuilder(command).redirectErrorStream(true).start();
        try {
            assertThat(new String(java.getInputStream().readAllBytes(), UTF_8)).endsWith("Accepted: V5, QUEUE");
            assertThat(java.waitFor()).isZero();
        } finally {
            java.destroyForcibly();
        }
    }

    /** Returns a search path of the jars or folders that hold these classes. */
    private static String pathOf(Class<?>... types) throws URISyntaxException {
        List<String> entries = new ArrayList<>();
        for (Class<?> type : types) {
            entries.add(Path.of(type.getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .toString());
        }
        return String.join(File.pathSeparator, entries);
    }
}
