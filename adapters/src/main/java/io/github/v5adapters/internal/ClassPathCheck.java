package io.github.v5adapters.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.net.URLConnection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds an older or shaded Pulsar client, whose classes have the same names as those that V5 runs on. Depending on the
 * order of the jars, that gives a {@link NoSuchMethodError}, or sends that succeed and that no V5 consumer sees.
 *
 * <p>It reads class files and links to none, so it works on the very class paths that it rejects.
 */
public final class ClassPathCheck {
    private static final String CLIENT = "org/apache/pulsar/client/impl/PulsarClientImpl.class";
    private static final List<String> OTHERS = List.of(
            "org/apache/pulsar/client/api/PulsarClient.class", "org/apache/pulsar/common/naming/TopicName.class");
    private static final Pattern OLDER_JAR = Pattern.compile("/pulsar-[a-z-]+-[1-4]\\.[^/]*\\.jar!");

    private ClassPathCheck() {}

    /** Throws {@link IllegalStateException} if the loader sees such a client. */
    public static void run(ClassLoader loader) {
        Set<String> offenders = new LinkedHashSet<>();
        try {
            for (URL copy : Collections.list(loader.getResources(CLIENT))) {
                String content = read(copy);
                if (content.contains("org/apache/pulsar/shade/") || !content.contains("subscribeSegmentAsync")) {
                    offenders.add(location(copy, CLIENT));
                }
            }
            for (String name : OTHERS) {
                for (URL copy : Collections.list(loader.getResources(name))) {
                    if (OLDER_JAR.matcher(copy.toString()).find()) {
                        offenders.add(location(copy, name));
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot check which Pulsar client is on the class path", e);
        }
        if (!offenders.isEmpty()) {
            throw new IllegalStateException("An older or shaded Pulsar client is on the class path, in " + offenders
                    + ", and V5 cannot run beside it. Exclude org.apache.pulsar:pulsar-client, pulsar-client-all and"
                    + " pulsar-client-admin wherever they come in, use pulsar-client-admin-original for the admin"
                    + " API, and keep every Pulsar artifact at 5.0.1 or later.");
        }
    }

    private static String read(URL url) throws IOException {
        URLConnection connection = url.openConnection();
        connection.setUseCaches(false);
        try (InputStream in = connection.getInputStream()) {
            return new String(in.readAllBytes(), ISO_8859_1);
        }
    }

    private static String location(URL url, String resource) {
        return url.toString().replace(resource, "").replaceFirst("^jar:", "").replaceFirst("!/$", "");
    }
}
