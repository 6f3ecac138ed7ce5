package io.github.v5adapters.flink.source;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.flink.internal.Bytes;
import io.github.v5adapters.flink.internal.Checks;
import io.github.v5adapters.flink.internal.Cluster;
import io.github.v5adapters.flink.internal.PulsarSettings;
import java.io.IOException;
import java.io.Serial;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.SupportsSplitReassignmentOnRecovery;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.util.Collector;
import org.apache.flink.util.UserCodeClassLoader;
import org.apache.flink.util.function.SerializableSupplier;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Reads scalable topics, and classic ones through their migration. Each segment is a split with a watermark of its own, and its position is in Flink's state.
 *
 * <p><b>It takes aligned checkpoints to read one topic on several subtasks</b>, since only they let a key pass from one to
 * another in order. See {@link Builder#setKeepKeyOrder}.
 *
 * <p>A record's timestamp is its message's event time, or else its publish time. The source is immutable.
 *
 * @param <T> the type of the records
 */
public final class ScalableTopicSource<T>
        implements Source<T, SegmentSplit, EnumeratorState>,
                ResultTypeQueryable<T>,
                SupportsSplitReassignmentOnRecovery {
    @Serial
    private static final long serialVersionUID = 1;

    private final SourceSettings settings;
    private final Decoding<?, T> decoding;

    private ScalableTopicSource(SourceSettings settings, Decoding<?, T> decoding) {
        this.settings = settings;
        this.decoding = decoding;
    }

    /** Starts a source. It needs a service URL, topics and a deserializer, and unless it is bounded a subscription. */
    public static <T> Builder<T> builder() {
        return new Builder<>();
    }

    @Override
    public Boundedness getBoundedness() {
        return settings.isBounded() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public TypeInformation<T> getProducedType() {
        return decoding.type();
    }

    @Override
    public SourceReader<T, SegmentSplit> createReader(SourceReaderContext context) throws Exception {
        return decoding.newReader(context, settings);
    }

    @Override
    public SplitEnumerator<SegmentSplit, EnumeratorState> createEnumerator(SplitEnumeratorContext<SegmentSplit> context)
            throws IOException {
        return new SegmentEnumerator(context, settings, null);
    }

    @Override
    public SplitEnumerator<SegmentSplit, EnumeratorState> restoreEnumerator(
            SplitEnumeratorContext<SegmentSplit> context, EnumeratorState state) throws IOException {
        return new SegmentEnumerator(context, settings, state);
    }

    @Override
    public SimpleVersionedSerializer<SegmentSplit> getSplitSerializer() {
        return SegmentSplit.FORMAT;
    }

    @Override
    public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
        return EnumeratorState.FORMAT;
    }

    private record Decoding<V, T>(
            SerializableSupplier<Schema<V>> schema, MessageDeserializer<V, T> deserializer, TypeInformation<T> type)
            implements Serializable {
        SegmentReader<V, T> newReader(SourceReaderContext context, SourceSettings settings) throws Exception {
            deserializer.open(new UserContext(context));
            return new SegmentReader<>(context, settings, schema.get(), deserializer);
        }
    }

    private record UserContext(SourceReaderContext reader) implements DeserializationSchema.InitializationContext {
        @Override
        public MetricGroup getMetricGroup() {
            return reader.metricGroup().addGroup("deserializer");
        }

        @Override
        public UserCodeClassLoader getUserCodeClassLoader() {
            return reader.getUserCodeClassLoader();
        }
    }

    private record ValueOnly<T>(DeserializationSchema<T> schema) implements MessageDeserializer<byte[], T> {
        @Override
        public void open(DeserializationSchema.InitializationContext context) throws Exception {
            schema.open(context);
        }

        @Override
        public void deserialize(Message<byte[]> message, Collector<T> out) throws IOException {
            byte[] value = message.getValue();
            if (value != null) {
                schema.deserialize(value, out);
            }
        }
    }

    /**
     * The settings of a source. A wrong one throws {@link IllegalArgumentException}, at the latest from {@link #build}.
     * One thread at a time may call it.
     *
     * @param <T> the type of the records
     */
    public static final class Builder<T> {
        private final PulsarSettings client = PulsarSettings.ofClient();
        private @Nullable String serviceUrl;
        private @Nullable String webServiceUrl;
        private boolean subscriptionMadeByAdmin;
        private @Nullable List<String> topics;
        private @Nullable Pattern pattern;
        private Duration discoveryInterval = Duration.ofSeconds(10);
        private @Nullable String subscription;
        private StartPosition start = StartPosition.earliest();
        private @Nullable StopPosition stop;
        private int receiverQueueSize = 1000;
        private boolean keepKeyOrder = true;
        private boolean failOnDataLoss = true;
        private @Nullable Decoding<?, T> decoding;

        private Builder() {}

        /** Sets the broker's URL, such as {@code pulsar://broker:6650}. */
        public Builder<T> setServiceUrl(String url) {
            serviceUrl = requireNonNull(url, "url");
            return this;
        }

        /** Sets the URL of the admin API, such as {@code http://broker:8080}, where the subscription is recorded. */
        public Builder<T> setWebServiceUrl(String url) {
            webServiceUrl = Checks.url(url, "web service URL", "http", "https");
            return this;
        }

        /** States that an operator has recorded the subscription, so that no web service URL is needed. */
        public Builder<T> setSubscriptionMadeByAdmin(boolean madeByAdmin) {
            subscriptionMadeByAdmin = madeByAdmin;
            return this;
        }

        /** Sets the full {@code topic://} or {@code persistent://} names of topics that exist. */
        public Builder<T> setTopics(String... topics) {
            return setTopics(List.of(topics));
        }

        /** As {@link #setTopics(String...)}. */
        public Builder<T> setTopics(List<String> topics) {
            Checks.require(!topics.isEmpty(), "The list of topics is empty: name at least one.");
            this.topics = topics.stream().map(Checks::readableTopic).distinct().toList();
            return this;
        }

        /**
         * Reads the scalable topics of one namespace whose full names match, such as {@code topic://shop/eu/orders-.*}. An
         * unbounded source also finds later ones, and reads them from their beginning.
         */
        public Builder<T> setTopicPattern(Pattern pattern) {
            Checks.require(
                    pattern.pattern().matches("topic://[-=:.\\w]+/[-=:.\\w]+/.+"),
                    "The topic pattern '" + pattern
                            + "' must begin with topic://tenant/namespace/. List classic topics by name.");
            this.pattern = pattern;
            return this;
        }

        /** Sets how often to look for new topics of the pattern, or new partitions of classic topics. The default is 10 s. */
        public Builder<T> setDiscoveryInterval(Duration interval) {
            Checks.require(interval.toMillis() > 0, "The discovery interval is " + interval + ": give at least 1 ms.");
            discoveryInterval = interval;
            return this;
        }

        /**
         * Sets the subscription that each completed checkpoint acknowledges. It keeps the broker from deleting what the
         * job has not read, so <b>give each job its own</b>. The source adds a second, whose name ends in {@code -restore}.
         * Delete both when the job is gone for good. A bounded source leaves them alone, unless it starts at {@link StartPosition#subscription}.
         */
        public Builder<T> setSubscription(String name) {
            Checks.require(!name.isBlank(), "The subscription's name is blank: give it one.");
            subscription = name;
            return this;
        }

        /** Sets where to start without restored state. The default is the earliest message. */
        public Builder<T> setStartPosition(StartPosition position) {
            start = requireNonNull(position, "position");
            return this;
        }

        /** Makes the source end, which also lets it run in batch mode. */
        public Builder<T> setBounded(StopPosition position) {
            stop = requireNonNull(position, "position");
            return this;
        }

        /** Reads each message's value with one of Flink's schemas. A message with a null value gives no record. */
        public Builder<T> setValueOnlyDeserializer(DeserializationSchema<T> schema) {
            return setDeserializer(new ValueOnly<>(schema), schema.getProducedType());
        }

        /** Reads whole messages, with their values as bytes. */
        public Builder<T> setDeserializer(MessageDeserializer<byte[], T> deserializer, TypeInformation<T> type) {
            return setDeserializer(Bytes.AS_THEY_ARE, deserializer, type);
        }

        /** Reads whole messages with one of Pulsar's schemas. Those are not serializable, so each subtask makes one. */
        public <V> Builder<T> setDeserializer(
                SerializableSupplier<Schema<V>> schema,
                MessageDeserializer<V, T> deserializer,
                TypeInformation<T> type) {
            decoding = new Decoding<>(
                    requireNonNull(schema, "schema"),
                    requireNonNull(deserializer, "deserializer"),
                    requireNonNull(type, "type"));
            return this;
        }

        /** Sets how many messages each segment's reader fetches ahead. The default is 1,000. */
        public Builder<T> setReceiverQueueSize(int messages) {
            Checks.require(messages > 0, "The receiver queue's size is " + messages + ": give at least 1.");
            receiverQueueSize = messages;
            return this;
        }

        /**
         * Sets whether each key stays in order through splits and merges, as by default. Without aligned checkpoints, that
         * takes one subtask for each topic. Otherwise new segments go to the least loaded subtasks at once.
         */
        public Builder<T> setKeepKeyOrder(boolean keep) {
            keepKeyOrder = keep;
            return this;
        }

        /** Sets whether messages that the broker deleted unread fail the job, as by default, or only log a warning. */
        public Builder<T> setFailOnDataLoss(boolean fail) {
            failOnDataLoss = fail;
            return this;
        }

        /** Passes a setting on to Pulsar's client, under its name in {@code ClientBuilder.loadConf}. */
        public Builder<T> setClientProperty(String name, String value) {
            client.put(name, value);
            return this;
        }

        /**
         * Builds the source, without connecting.
         *
         * @throws IllegalStateException if a required setting is missing
         */
        public ScalableTopicSource<T> build() {
            Cluster cluster = new Cluster(Checks.isSet(serviceUrl, "setServiceUrl"), client);
            String used = stop == null || start.kind == StartPosition.Kind.SUBSCRIPTION
                    ? Checks.isSet(subscription, "setSubscription")
                    : null;
            Checks.require(
                    !subscriptionMadeByAdmin || webServiceUrl == null,
                    "A web service URL is set for a subscription that is made by an admin: keep one of the two.");
            if (used != null && !subscriptionMadeByAdmin && !cluster.isReachedByHttp()) {
                Checks.isSet(webServiceUrl, "setWebServiceUrl, so that the subscription can be recorded");
            }
            Checks.require(topics == null || pattern == null, "Both topics and a topic pattern are set: keep one.");
            SourceSettings settings = new SourceSettings(
                    cluster,
                    webServiceUrl,
                    subscriptionMadeByAdmin,
                    pattern == null ? Checks.isSet(topics, "setTopics or setTopicPattern") : List.of(),
                    pattern,
                    discoveryInterval,
                    used,
                    start,
                    stop,
                    receiverQueueSize,
                    keepKeyOrder,
                    failOnDataLoss);
            Checks.require(
                    Set.copyOf(settings.scalableNames()).size()
                            == settings.topics().size(),
                    "The topics " + topics + " name one topic in both of its domains: keep one of the names.");
            return new ScalableTopicSource<>(
                    settings, Checks.isSet(decoding, "setDeserializer or setValueOnlyDeserializer"));
        }
    }
}
