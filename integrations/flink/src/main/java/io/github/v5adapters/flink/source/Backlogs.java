package io.github.v5adapters.flink.source;

import io.github.v5adapters.client.Cursor;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Predicate;

/** Shares a topic's unread entries out among the readers, for their {@code pendingRecords}. */
final class Backlogs {
    private Backlogs() {}

    /**
     * Adds them to a count for each reader. A segment that is being read has its reader's cursor, which is ahead of the
     * subscription. One that has not started counts for the reader that it waits for.
     */
    static void add(
            long[] entries, Lineage lineage, String topic, Map<Long, List<Cursor>> segments, String subscription) {
        int someReader = lineage.of(topic)
                .filter(Node::isRead)
                .mapToInt(node -> node.reader)
                .findFirst()
                .orElse(0);
        segments.forEach((segment, cursors) -> {
            Node node = lineage.get(SegmentSplit.idOf(topic, segment));
            if (node != null && node.isRead()) {
                entries[node.reader] += backlog(cursors, name -> name.startsWith(subscription + "-reader-"))
                        .orElseGet(() -> backlog(cursors, subscription::equals).orElse(0));
            } else if (node == null || !node.isFinished()) {
                entries[someReader] += backlog(cursors, subscription::equals).orElse(0);
            }
        });
    }

    private static OptionalLong backlog(List<Cursor> cursors, Predicate<String> isNamed) {
        return cursors.stream()
                .filter(cursor -> isNamed.test(cursor.subscription()))
                .mapToLong(Cursor::backlog)
                .max();
    }
}
