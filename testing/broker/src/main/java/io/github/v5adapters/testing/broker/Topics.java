package io.github.v5adapters.testing.broker;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.apache.pulsar.client.admin.PulsarAdmin;
import org.apache.pulsar.client.admin.PulsarAdminException;
import org.apache.pulsar.common.policies.data.ScalableTopicMetadata.SegmentInfo;

/** The admin calls that tests and examples keep making. Any thread may call it. */
public final class Topics {
    private final PulsarAdmin admin;

    public Topics(PulsarAdmin admin) {
        this.admin = admin;
    }

    /** Returns an unused name in {@code public/default}, in a domain such as {@code "persistent"}. */
    public static String newName(String domain) {
        return domain + "://public/default/t-" + UUID.randomUUID().toString().substring(24);
    }

    /** Creates a scalable topic with an unused name, and returns the name. */
    public String create(int segments) throws PulsarAdminException {
        String topic = newName("topic");
        admin.scalableTopics().createScalableTopic(topic, segments);
        return topic;
    }

    /** Returns the ids of the segments that take writes, in key range order. */
    public List<Long> activeSegments(String topic) throws PulsarAdminException {
        return admin.scalableTopics().getMetadata(topic).getSegments().values().stream()
                .filter(segment -> "ACTIVE".equals(segment.getState()))
                .sorted(Comparator.comparingInt(
                        segment -> segment.getHashRange().getStart()))
                .map(SegmentInfo::getSegmentId)
                .toList();
    }

    /** Splits the first active segment. */
    public void split(String topic) throws PulsarAdminException {
        admin.scalableTopics().splitSegment(topic, activeSegments(topic).get(0));
    }

    /** Merges the first two active segments. */
    public void merge(String topic) throws PulsarAdminException {
        List<Long> active = activeSegments(topic);
        admin.scalableTopics().mergeSegments(topic, active.get(0), active.get(1));
    }

    /** Returns the entries that the broker holds unacknowledged, for a scalable or a classic topic. */
    public long backlog(String topic, String subscription) throws PulsarAdminException {
        if (topic.startsWith("topic://")) {
            var stats = admin.scalableTopics().getStats(topic).getSubscriptions();
            return requireNonNull(stats.get(subscription), subscription).getMsgBacklog();
        }
        var stats = admin.topics().getStats(topic, true).getSubscriptions();
        return requireNonNull(stats.get(subscription), subscription).getMsgBacklog();
    }
}
