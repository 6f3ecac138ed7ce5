package io.github.v5adapters.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import org.apache.pulsar.client.api.Schema;

/** The part of one segment's stats that the library reads. Its fields have the names of the broker's JSON. */
public final class SegmentStats {
    private static final Schema<SegmentStats> JSON = Schema.JSON(SegmentStats.class);

    public Map<String, OfSubscription> subscriptions = Map.of();

    static SegmentStats parse(String json) {
        return JSON.decode(json.getBytes(UTF_8));
    }

    /** One subscription. Its backlog counts entries, delayed or not. */
    public static final class OfSubscription {
        public long msgBacklog;
        public Map<String, String> subscriptionProperties = Map.of();
        public List<OfConsumer> consumers = List.of();
    }

    /** One attached consumer. The broker counts its messages only on a shared subscription. */
    public static final class OfConsumer {
        public long unackedMessages;
    }
}
