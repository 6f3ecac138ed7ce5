package io.github.v5adapters.flink.source;

import io.github.v5adapters.client.Cursor;
import io.github.v5adapters.client.Segment;
import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.internal.Futures;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether the broker has deleted messages of the segments that a restored state has read nothing from. For the
 * others, the {@linkplain OpenSegment reader} does. It blocks, and must come before the subscription is opened.
 *
 * <p>The broker deletes only what the {@linkplain Subscription subscription} has acknowledged. So nothing is lost unless the
 * job went on after this state was taken, and then one of the segments that are left shows an ack.
 */
final class RestoreCheck {
    private final V5ClientAdapter client;
    private final SourceSettings settings;
    private final Subscription subscription;

    RestoreCheck(V5ClientAdapter client, SourceSettings settings, Subscription subscription) {
        this.client = client;
        this.settings = settings;
        this.subscription = subscription;
    }

    /** Returns the segments that the state has read nothing from, though the subscription has. */
    Set<Long> run(String topic, Lineage restored, List<Segment> layout) throws IOException {
        Set<Long> deleted = new TreeSet<>(restored.unseen(topic, layout));
        restored.of(topic).filter(RestoreCheck::isUnread).forEach(node -> deleted.add(node.split.segment()));
        layout.forEach(segment -> deleted.remove(segment.id()));
        boolean wereKept = deleted.isEmpty() || isAnchored(topic);

        Map<Segment, CompletableFuture<Optional<Subscription.Head>>> heads = layout.stream()
                .filter(segment -> isUnread(restored.get(SegmentSplit.idOf(topic, segment.id()))))
                .collect(Collectors.toMap(segment -> segment, segment -> subscription.headOf(segment.topic())));
        Set<Long> passed = new TreeSet<>();
        for (var entry : heads.entrySet()) {
            long segment = entry.getKey().id();
            Optional<Subscription.Head> head = Futures.get(entry.getValue());
            if (head.isPresent() && head.get().isAcknowledged()) {
                passed.add(segment);
                requireFirst(topic, segment, head.get().ledger());
            }
        }
        if (!deleted.isEmpty() && !(wereKept && passed.isEmpty())) {
            settings.reportDeleted("the segments " + deleted + " of '" + topic + "'");
        }
        return passed;
    }

    private void requireFirst(String topic, long segment, long storedFrom) throws IOException {
        Optional<Long> first = subscription.firstLedgers.of(topic, segment);
        if (first.isEmpty() || first.get() < storedFrom) {
            settings.reportDeleted("the first messages of segment " + segment + " of '" + topic + "'"
                    + (first.isPresent()
                            ? ""
                            : ", for all that the source can tell with no web service URL or no note of them"));
        }
    }

    /** The broker gives a new segment a cursor only for a recorded subscription. */
    private boolean isAnchored(String topic) throws IOException {
        return settings.recordsSubscription()
                && Futures.get(client.cursors(settings.nameOf(topic))).values().stream()
                        .allMatch(all -> all.stream().map(Cursor::subscription).anyMatch(subscription.anchor::equals));
    }

    private static boolean isUnread(@Nullable Node node) {
        return node == null || (!node.isFinished() && node.split.isAtStart());
    }
}
