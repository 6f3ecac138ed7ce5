package io.github.v5adapters.flink.source;

import io.github.v5adapters.client.Cursor;
import io.github.v5adapters.client.Segment;
import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.internal.Futures;
import io.github.v5adapters.flink.internal.Position;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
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
    private final String subscription;
    private final Positions positions;

    RestoreCheck(V5ClientAdapter client, SourceSettings settings, String subscription) {
        this.client = client;
        this.settings = settings;
        this.subscription = subscription;
        positions = new Positions(client);
    }

    /** Returns the segments that the state has read nothing from, though the subscription has. */
    Set<Long> run(String topic, Lineage restored, List<Segment> layout) throws IOException {
        Set<Long> deleted = new TreeSet<>(restored.unseen(topic, layout));
        restored.of(topic).filter(RestoreCheck::isUnread).forEach(node -> deleted.add(node.split.segment()));
        layout.forEach(segment -> deleted.remove(segment.id()));
        List<Segment> unread = layout.stream()
                .filter(segment -> isUnread(restored.get(SegmentSplit.idOf(topic, segment.id()))))
                .toList();
        if (unread.isEmpty() && deleted.isEmpty()) {
            return Set.of();
        }
        Map<Long, List<Cursor>> cursors =
                settings.recordsSubscription() ? Futures.get(client.cursors(settings.nameOf(topic))) : Map.of();
        Set<Long> passed = new HashSet<>();
        for (Segment segment : unread) {
            if (settings.recordsSubscription()
                    ? hasPassed(topic, segment, cursors.getOrDefault(segment.id(), List.of()))
                    : hasPassed(topic, segment)) {
                passed.add(segment.id());
            }
        }
        if (!deleted.isEmpty() && !(passed.isEmpty() && isAnchored(cursors))) {
            settings.reportDeleted("the segments " + deleted + " of '" + topic + "'");
        }
        return passed;
    }

    private boolean hasPassed(String topic, Segment segment, List<Cursor> cursors) throws IOException {
        Optional<Long> firstLedger = Subscription.firstLedger(cursors, subscription);
        if (firstLedger.isPresent()
                && Futures.get(positions.first(segment.topic()))
                        .filter(first -> first.ledger() <= firstLedger.get())
                        .isEmpty()) {
            settings.reportDeleted("the first messages of segment " + segment.id() + " of '" + topic + "'");
        }
        return firstLedger.isPresent();
    }

    /** Only the admin API shows the first ledger. */
    private boolean hasPassed(String topic, Segment segment) throws IOException {
        Optional<Position> first = Futures.get(positions.first(segment.topic()));
        if (first.isEmpty() || first.equals(positions.ofSubscription(segment, subscription))) {
            return false;
        }
        settings.reportDeleted("the first messages of segment " + segment.id() + " of '" + topic
                + "', for all that a source with no web service URL can tell");
        return true;
    }

    /** The broker gives a new segment a cursor only for a recorded subscription. */
    private boolean isAnchored(Map<Long, List<Cursor>> cursors) {
        String anchor = Subscription.anchorOf(subscription);
        return !cursors.isEmpty()
                && cursors.values().stream()
                        .allMatch(all -> all.stream().map(Cursor::subscription).anyMatch(anchor::equals));
    }

    private static boolean isUnread(@Nullable Node node) {
        return node == null || (!node.isFinished() && node.split.isAtStart());
    }
}
