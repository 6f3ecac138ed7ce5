package io.github.v5adapters.flink.table;

import io.github.v5adapters.flink.internal.Checks;
import io.github.v5adapters.flink.internal.PulsarSettings;
import io.github.v5adapters.flink.sink.ScalableTopicSink;
import io.github.v5adapters.flink.source.ScalableTopicSource;
import io.github.v5adapters.flink.source.StartPosition;
import io.github.v5adapters.flink.source.StopPosition;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;

/** The options of a table, and what they mean for the builders of its source and its sink. */
record TableOptions(ReadableConfig values, Map<String, String> all) {
    static final String CLIENT = "client.";
    static final String PRODUCER = "producer.";

    enum StartupMode {
        EARLIEST,
        LATEST,
        TIMESTAMP,
        SUBSCRIPTION
    }

    enum BoundedMode {
        UNBOUNDED,
        LATEST,
        TIMESTAMP
    }

    enum ValueFields {
        ALL,
        EXCEPT_KEY
    }

    static final ConfigOption<List<String>> TOPIC =
            ConfigOptions.key("topic").stringType().asList().noDefaultValue();
    static final ConfigOption<String> TOPIC_PATTERN = text("topic-pattern");
    static final ConfigOption<Duration> DISCOVERY_INTERVAL = ConfigOptions.key(
                    "scan.topic-partition-discovery.interval")
            .durationType()
            .noDefaultValue();
    static final ConfigOption<String> SERVICE_URL = text("service-url");
    static final ConfigOption<String> WEB_SERVICE_URL = text("web-service-url");
    static final ConfigOption<String> SUBSCRIPTION = text("subscription");
    static final ConfigOption<Boolean> MADE_BY_ADMIN = flag("subscription-made-by-admin", false);
    static final ConfigOption<String> VALUE_FORMAT = text("value.format");
    static final ConfigOption<ValueFields> VALUE_FIELDS = choice("value.fields-include", ValueFields.ALL);
    static final ConfigOption<String> KEY_FORMAT = text("key.format");
    static final ConfigOption<List<String>> KEY_FIELDS =
            ConfigOptions.key("key.fields").stringType().asList().defaultValues();
    static final ConfigOption<StartupMode> STARTUP_MODE = choice("scan.startup.mode", StartupMode.EARLIEST);
    static final ConfigOption<Long> STARTUP_MILLIS = millis("scan.startup.timestamp-millis");
    static final ConfigOption<BoundedMode> BOUNDED_MODE = choice("scan.bounded.mode", BoundedMode.UNBOUNDED);
    static final ConfigOption<Long> BOUNDED_MILLIS = millis("scan.bounded.timestamp-millis");
    static final ConfigOption<Integer> RECEIVER_QUEUE_SIZE =
            ConfigOptions.key("scan.receiver-queue-size").intType().noDefaultValue();
    static final ConfigOption<Boolean> KEEP_KEY_ORDER = flag("scan.keep-key-order", true);
    static final ConfigOption<Boolean> REGISTER_SCHEMA = flag("sink.register-schema", true);
    static final ConfigOption<Boolean> SCAN_FAILS_ON_LOSS = flag("scan.fail-on-data-loss", true);
    static final ConfigOption<DeliveryGuarantee> GUARANTEE =
            choice("sink.delivery-guarantee", DeliveryGuarantee.AT_LEAST_ONCE);
    static final ConfigOption<Duration> TRANSACTION_TIMEOUT =
            ConfigOptions.key("sink.transaction-timeout").durationType().noDefaultValue();
    static final ConfigOption<Boolean> SINK_FAILS_ON_LOSS = flag("sink.fail-on-data-loss", true);

    static final Set<ConfigOption<?>> REQUIRED = Set.of(SERVICE_URL);
    static final Set<ConfigOption<?>> OPTIONAL = Set.of(
            TOPIC,
            TOPIC_PATTERN,
            DISCOVERY_INTERVAL,
            KEEP_KEY_ORDER,
            REGISTER_SCHEMA,
            WEB_SERVICE_URL,
            SUBSCRIPTION,
            MADE_BY_ADMIN,
            FactoryUtil.FORMAT,
            VALUE_FORMAT,
            VALUE_FIELDS,
            KEY_FORMAT,
            KEY_FIELDS,
            STARTUP_MODE,
            STARTUP_MILLIS,
            BOUNDED_MODE,
            BOUNDED_MILLIS,
            RECEIVER_QUEUE_SIZE,
            SCAN_FAILS_ON_LOSS,
            FactoryUtil.SOURCE_PARALLELISM,
            GUARANTEE,
            TRANSACTION_TIMEOUT,
            SINK_FAILS_ON_LOSS,
            FactoryUtil.SINK_PARALLELISM);

    private static final Pattern WORD_START = Pattern.compile("-(\\w)");

    /** Returns a builder that lacks only its deserializer. */
    ScalableTopicSource.Builder<RowData> source() {
        Checks.require(
                has(TOPIC) != has(TOPIC_PATTERN), "The table needs its topics: set either 'topic' or 'topic-pattern'.");
        StartupMode startup = values.get(STARTUP_MODE);
        BoundedMode bounded = values.get(BOUNDED_MODE);
        long startMillis = millis(STARTUP_MILLIS, STARTUP_MODE, startup == StartupMode.TIMESTAMP);
        long stopMillis = millis(BOUNDED_MILLIS, BOUNDED_MODE, bounded == BoundedMode.TIMESTAMP);
        boolean usesSubscription = bounded == BoundedMode.UNBOUNDED || startup == StartupMode.SUBSCRIPTION;
        Checks.require(
                has(SUBSCRIPTION) || !usesSubscription,
                "The option 'subscription' is missing: name one, so that the broker keeps what the job has not read.");
        Checks.require(
                !usesSubscription
                        || has(WEB_SERVICE_URL)
                        || values.get(MADE_BY_ADMIN)
                        || values.get(SERVICE_URL).startsWith("http"),
                "The option 'web-service-url' is missing: set it, so that the subscription can be recorded.");
        ScalableTopicSource.Builder<RowData> source = ScalableTopicSource.<RowData>builder()
                .setServiceUrl(values.get(SERVICE_URL))
                .setKeepKeyOrder(values.get(KEEP_KEY_ORDER))
                .setSubscriptionMadeByAdmin(values.get(MADE_BY_ADMIN))
                .setFailOnDataLoss(values.get(SCAN_FAILS_ON_LOSS))
                .setStartPosition(
                        switch (startup) {
                            case EARLIEST -> StartPosition.earliest();
                            case LATEST -> StartPosition.latest();
                            case TIMESTAMP -> StartPosition.timestamp(startMillis);
                            case SUBSCRIPTION -> StartPosition.subscription();
                        });
        if (bounded != BoundedMode.UNBOUNDED) {
            source.setBounded(
                    bounded == BoundedMode.LATEST ? StopPosition.latest() : StopPosition.timestamp(stopMillis));
        }
        values.getOptional(TOPIC).ifPresent(source::setTopics);
        values.getOptional(TOPIC_PATTERN).map(Pattern::compile).ifPresent(source::setTopicPattern);
        values.getOptional(DISCOVERY_INTERVAL).ifPresent(source::setDiscoveryInterval);
        values.getOptional(WEB_SERVICE_URL).ifPresent(source::setWebServiceUrl);
        values.getOptional(SUBSCRIPTION).ifPresent(source::setSubscription);
        values.getOptional(RECEIVER_QUEUE_SIZE).ifPresent(source::setReceiverQueueSize);
        passOn(CLIENT, source::setClientProperty);
        passOn(PRODUCER, PulsarSettings.ofProducer()::put); // only to check them
        return source;
    }

    /** Returns a builder that lacks only its serializer. */
    ScalableTopicSink.Builder<RowData> sink() {
        List<String> topics = values.getOptional(TOPIC).orElse(List.of());
        Checks.require(
                topics.size() == 1 && !has(TOPIC_PATTERN),
                "Cannot write to '" + topicNames() + "': give 'topic' exactly one topic.");
        ScalableTopicSink.Builder<RowData> sink = ScalableTopicSink.<RowData>builder()
                .setServiceUrl(values.get(SERVICE_URL))
                .setTopic(topics.get(0))
                .setDeliveryGuarantee(values.get(GUARANTEE))
                .setFailOnDataLoss(values.get(SINK_FAILS_ON_LOSS));
        values.getOptional(TRANSACTION_TIMEOUT).ifPresent(sink::setTransactionTimeout);
        passOn(CLIENT, sink::setClientProperty);
        passOn(PRODUCER, sink::setProducerProperty);
        return sink;
    }

    String topicNames() {
        return values.getOptional(TOPIC_PATTERN)
                .orElseGet(() -> String.join(", ", values.getOptional(TOPIC).orElse(List.of())));
    }

    String valueFormat() {
        return values.get(has(FactoryUtil.FORMAT) ? FactoryUtil.FORMAT : VALUE_FORMAT);
    }

    /** Returns one of the value format's own options. */
    String ofValueFormat(String option, String otherwise) {
        return all.getOrDefault((has(FactoryUtil.FORMAT) ? "" : "value.") + valueFormat() + "." + option, otherwise);
    }

    boolean has(ConfigOption<?> option) {
        return values.getOptional(option).isPresent();
    }

    /** The values may hold secrets. */
    @Override
    public String toString() {
        return all.keySet().toString();
    }

    /** Flink hides the value of {@code auth-params} in its errors, but not that of {@code authParams}. */
    private void passOn(String prefix, BiConsumer<String, String> setting) {
        all.forEach((key, value) -> {
            if (key.startsWith(prefix)) {
                String hyphenated = key.replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT);
                Checks.require(
                        key.equals(hyphenated), "The option '" + key + "' is unknown: write '" + hyphenated + "'.");
                String name = WORD_START
                        .matcher(key.substring(prefix.length()))
                        .replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
                try {
                    setting.accept(name, value);
                } catch (IllegalArgumentException e) {
                    throw new ValidationException("Cannot use the option '" + key + "'. " + e.getMessage());
                }
            }
        });
    }

    private long millis(ConfigOption<Long> time, ConfigOption<?> mode, boolean isNeeded) {
        Checks.require(
                has(time) == isNeeded,
                "'" + time.key() + "' and '" + mode.key() + "' = 'timestamp' go together: set both, or neither.");
        return values.getOptional(time).orElse(0L);
    }

    private static ConfigOption<String> text(String key) {
        return ConfigOptions.key(key).stringType().noDefaultValue();
    }

    private static ConfigOption<Long> millis(String key) {
        return ConfigOptions.key(key).longType().noDefaultValue();
    }

    private static ConfigOption<Boolean> flag(String key, boolean otherwise) {
        return ConfigOptions.key(key).booleanType().defaultValue(otherwise);
    }

    private static <E extends Enum<E>> ConfigOption<E> choice(String key, E otherwise) {
        return ConfigOptions.key(key).enumType(otherwise.getDeclaringClass()).defaultValue(otherwise);
    }
}
