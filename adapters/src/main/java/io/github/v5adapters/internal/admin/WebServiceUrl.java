package io.github.v5adapters.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.PulsarClientException.InvalidConfigurationException;
import org.apache.pulsar.client.api.PulsarClientException.InvalidServiceURL;
import org.apache.pulsar.common.naming.TopicName;
import org.apache.pulsar.common.net.ServiceURI;

/**
 * The address of the admin API. As in v4 it may list several hosts, and a user and password in it are not used.
 *
 * @param roots one URL for each host, with no slash at its end
 */
record WebServiceUrl(List<String> roots) {
    private static final int MAX_PORT = 65_535;

    /** The characters that stand for themselves in a URL's path. */
    private static final Pattern LITERAL = Pattern.compile("[\\w.~!$&'()*+,=:@-]+");

    /** The controller puts a subscription's name into its own requests unescaped, and would act on another's cursors. */
    private static final Pattern MISREAD = Pattern.compile("[/;{}]|%\\p{XDigit}{2}");

    /** A server takes these for steps along the path, even when they are escaped. */
    private static final Set<String> STEPS = Set.of("", ".", "..");

    static WebServiceUrl parse(String url) throws InvalidServiceURL {
        ServiceURI parsed;
        try {
            parsed = ServiceURI.create(url);
        } catch (RuntimeException e) {
            throw malformed(url); // without its cause, which quotes the password
        }
        URI uri = parsed.getUri();
        String scheme = parsed.getServiceName();
        if (!("http".equals(scheme) || "https".equals(scheme))
                || uri.getPort() > MAX_PORT
                || parsed.getServiceInfos().length > 0
                || uri.getRawQuery() != null
                || uri.getRawFragment() != null
                || uri.getRawPath().contains("@")) {
            throw malformed(url);
        }
        String path = uri.getRawPath().replaceFirst("/+$", "");
        return new WebServiceUrl(Arrays.stream(parsed.getServiceHosts())
                .map(host -> scheme + "://" + host + path)
                .toList());
    }

    /** Returns the hosts in turn, as the number grows. */
    String root(int turn) {
        return roots.get(Math.floorMod(turn, roots.size()));
    }

    /** Returns the path of a topic. The broker does not decode its name, so an escaped one would mean another topic. */
    static String pathOf(String topic) throws InvalidConfigurationException {
        return "/admin/v2/scalable/" + String.join("/", partsOf(topic));
    }

    static String classicPathOf(String topic) throws InvalidConfigurationException {
        return "/admin/v2/persistent/" + String.join("/", partsOf(topic));
    }

    /** Returns the path of the policies of a topic's namespace. */
    static String namespacePathOf(String topic) throws InvalidConfigurationException {
        return "/admin/v2/namespaces/" + String.join("/", partsOf(topic).subList(0, 2));
    }

    private static List<String> partsOf(String topic) throws InvalidConfigurationException {
        TopicName name = TopicName.get(topic);
        List<String> parts = List.of(name.getTenant(), name.getNamespacePortion(), name.getLocalName());
        if (!parts.stream().allMatch(part -> LITERAL.matcher(part).matches() && !STEPS.contains(part))) {
            throw new InvalidConfigurationException("The broker's admin API cannot record a subscription of '" + topic
                    + "', so its backlog would not be kept: name the topic with ASCII letters, digits and"
                    + " _.~!$&'()*+,=:@- only.");
        }
        return parts;
    }

    /** Returns the path of a subscription's registration. */
    static String pathOf(String topic, String subscription) throws InvalidConfigurationException {
        String ofTopic = pathOf(topic);
        if (MISREAD.matcher(subscription).find() || STEPS.contains(subscription)) {
            throw new InvalidConfigurationException("The broker's admin API cannot record the subscription '"
                    + subscription + "' of '" + topic + "', so its backlog would not be kept: choose a name that has"
                    + " no '/', ';', '{', '}' or escape like '%20', and is not '.' or '..'.");
        }
        return ofTopic + "/subscriptions/"
                + URLEncoder.encode(subscription, UTF_8).replace("+", "%20");
    }

    private static InvalidServiceURL malformed(String url) {
        return new InvalidServiceURL(
                "The web service URL '"
                        + url.replaceFirst("(?s)^(\\w+://)?.*@", "$1").replaceFirst("(?s)[?#].*", "?…")
                        + "' is malformed: give the address of a broker's admin API, such as http://localhost:8080.",
                null);
    }
}
