package io.github.v5adapters.flink.internal;

import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.flink.util.FlinkUserCodeClassLoader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets Flink free the class loader of a job that bundles the connector. Any thread may call it. */
public final class BundledJob {
    private static final Logger LOG = LoggerFactory.getLogger(BundledJob.class);
    private static final List<String> CLIENT = List.of(
            "io/github/merlimat/", "io/github/v5adapters/", "io/netty/", "org/apache/pulsar/", "org/asynchttpclient/");
    private static final AtomicBoolean IS_LOADED = new AtomicBoolean();

    private BundledJob() {}

    /**
     * Loads the classes of Pulsar's client, once. The job manager closes a job's jars without waiting for its enumerator to
     * close. A client that could then not load the classes of its own shutdown would keep its threads for ever.
     */
    public static void loadClient() throws IOException {
        if (!(BundledJob.class.getClassLoader() instanceof FlinkUserCodeClassLoader loader)
                || IS_LOADED.getAndSet(true)) {
            return;
        }
        for (URL location : loader.getURLs()) {
            if (location.getProtocol().equals("file") && Files.isRegularFile(pathOf(location))) {
                try (ZipFile jar = new ZipFile(pathOf(location).toFile())) {
                    jar.stream()
                            .map(ZipEntry::getName)
                            .filter(name ->
                                    name.endsWith(".class") && CLIENT.stream().anyMatch(name::startsWith))
                            .forEach(name -> load(loader, name));
                }
            }
        }
    }

    /** Pulsar's logger listens for changes of Log4j's levels for ever, and Log4j outlives the job. */
    static void leaveLog4j() {
        if (!(BundledJob.class.getClassLoader() instanceof FlinkUserCodeClassLoader)) {
            return;
        }
        try {
            Object context = Class.forName("org.apache.logging.log4j.LogManager")
                    .getMethod("getContext", boolean.class)
                    .invoke(null, false);
            Field field = Class.forName("org.apache.logging.log4j.core.LoggerContext")
                    .getDeclaredField("propertyChangeListeners");
            field.setAccessible(true);
            ((Collection<?>) field.get(context))
                    .removeIf(listener ->
                            Objects.equals(listener.getClass().getClassLoader(), BundledJob.class.getClassLoader()));
        } catch (ReflectiveOperationException | IllegalArgumentException e) {
            LOG.debug("This cluster does not log with Log4j 2.", e);
        }
    }

    private static Path pathOf(URL file) {
        return Path.of(URI.create(file.toString()));
    }

    private static void load(ClassLoader loader, String file) {
        try {
            loader.loadClass(
                    file.substring(0, file.length() - ".class".length()).replace('/', '.'));
        } catch (ClassNotFoundException | LinkageError e) {
            LOG.trace("{} needs an optional library.", file);
        }
    }
}
