package io.github.v5adapters.flink.source;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.v5adapters.client.Segment;
import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.internal.Cluster;
import io.github.v5adapters.flink.internal.Connection;
import io.github.v5adapters.flink.internal.Futures;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a source's builder was told, but for how to deserialize.
 *
 * @param webServiceUrl null if the service URL serves as one, or if this job records no subscription
 * @param topics the names as they were given, or none if there is a pattern
 * @param subscription null for a bounded source that does not start at it
 * @param stop null for an unbounded source
 */
record SourceSettings(
        Cluster cluster,
        @Nullable String webServiceUrl,
        boolean subscriptionMadeByAdmin,
        List<String> topics,
        @Nullable Pattern pattern,
        Duration discoveryInterval,
        @Nullable String subscription,
        StartPosition start,
        @Nullable StopPosition stop,
        int receiverQueueSize,
        boolean keepsKeyOrder,
        boolean failOnDataLoss)
        implements Serializable {
    private static final Logger LOG = LoggerFactory.getLogger(SourceSettings.class);

    boolean isBounded() {
        return stop != null;
    }

    /** Tells whether the job has a subscription that it records itself, and so also has the admin API. */
    boolean recordsSubscription() {
        return subscription != null && !subscriptionMadeByAdmin;
    }

    /** Returns the named topics as the state names them, which a migration does not change. */
    List<String> scalableNames() {
        return topics.stream()
                .map(name -> name.replaceFirst("^persistent://", "topic://"))
                .toList();
    }

    boolean reads(String topic) {
        return pattern == null
                ? scalableNames().contains(topic)
                : pattern.matcher(topic).matches();
    }

    /** Returns the name under which the broker is asked about one of the state's topics. */
    String nameOf(String topic) {
        return pattern == null ? topics.get(scalableNames().indexOf(topic)) : topic;
    }

    boolean isNamedAsClassic(String topic) {
        return !nameOf(topic).equals(topic);
    }

    /** Returns no segments for a topic that does not exist. */
    CompletableFuture<List<Segment>> layout(V5ClientAdapter client, String topic) {
        return client.segments(nameOf(topic))
                .exceptionallyCompose(failure -> Futures.isMissing(failure)
                        ? completedFuture(List.of())
                        : CompletableFuture.failedFuture(failure));
    }

    Connection connect() throws PulsarClientException {
        return cluster.connect(false, client -> {
            if (subscriptionMadeByAdmin) {
                return client.subscriptionsMadeByAdmin();
            }
            return webServiceUrl == null ? client : client.webServiceUrl(webServiceUrl);
        });
    }

    /** Fails the job, unless it was told to go on. */
    void reportDeleted(String what) throws IOException {
        String problem = "The broker has deleted " + what + ", and this job's state does not show that all of it was"
                + " read. To keep acknowledged messages for older savepoints, raise the namespace's retention"
                + " (pulsar-admin namespaces set-retention, or the broker's defaultRetentionTimeInMinutes). A message TTL deletes them too.";
        if (failOnDataLoss) {
            throw new IOException(problem + " To go on without them, call setFailOnDataLoss(false), or in SQL set"
                    + " 'scan.fail-on-data-loss' = 'false'.");
        }
        LOG.warn("{} The job goes on without them.", problem);
    }
}
