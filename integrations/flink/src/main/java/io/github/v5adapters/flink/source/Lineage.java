package io.github.v5adapters.flink.source;

import io.github.v5adapters.client.Segment;
import io.github.v5adapters.flink.internal.Position;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The segments that a source knows, parents before their children. One thread calls it. */
final class Lineage {
    private final Map<String, Node> nodes = new LinkedHashMap<>();

    void add(Node node) {
        nodes.put(node.id(), node);
    }

    void forget(String topic) {
        nodes.values().removeIf(node -> node.topic().equals(topic));
    }

    @Nullable
    Node get(String id) {
        return nodes.get(id);
    }

    Collection<Node> all() {
        return Collections.unmodifiableCollection(nodes.values());
    }

    Stream<Node> of(String topic) {
        return nodes.values().stream().filter(node -> node.topic().equals(topic));
    }

    Set<String> topics() {
        return nodes.values().stream().map(Node::topic).collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** Returns the topics whose layout must be looked up, because a finished segment's children are not known. */
    Set<String> topicsToFollow() {
        return nodes.values().stream()
                .filter(Node::lacksChildren)
                .map(Node::topic)
                .collect(Collectors.toSet());
    }

    /** Tells whether a topic has ever been split, merged or migrated. Its first segments have the ids from 0 on. */
    boolean hasChanged(String topic) {
        long count = of(topic).count();
        return of(topic).anyMatch(node -> !node.parents.isEmpty() || node.split.segment() >= count);
    }

    /** Returns the segments that were made and deleted between what is known of a topic and a later layout. */
    List<Long> unseen(String topic, List<Segment> layout) {
        Set<Long> listed = layout.stream().map(Segment::id).collect(Collectors.toSet());
        return LongStream.range(lastKnown(topic) + 1, Collections.max(listed))
                .filter(id -> !listed.contains(id))
                .boxed()
                .toList();
    }

    /** Adds the new segments of a layout, which are read from their beginning, and drops those that are done with. */
    void follow(String topic, List<Segment> layout) {
        long lastKnown = lastKnown(topic);
        Map<Long, Segment> listed = layout.stream().collect(Collectors.toMap(Segment::id, segment -> segment));
        if (Collections.max(listed.keySet()) < lastKnown) {
            return; // a broker that is behind gave it
        }
        // The layout does not name deleted parents, so each of these may be a parent of any new segment.
        List<Long> deleted = of(topic)
                .filter(node -> !node.hasKnownChildren)
                .map(node -> node.split.segment())
                .filter(id -> !listed.containsKey(id))
                .toList();
        of(topic).forEach(node -> {
            Segment segment = listed.get(node.split.segment());
            node.hasKnownChildren |= segment == null || segment.isSealed();
        });
        for (Segment segment : layout) {
            if (segment.id() > lastKnown) {
                add(new Node(
                        SegmentSplit.of(topic, segment, Position.START, null),
                        Stream.concat(segment.parents().stream(), deleted.stream())
                                .toList(),
                        segment.isSealed()));
            }
        }
        nodes.values()
                .removeIf(node ->
                        node.topic().equals(topic) && !listed.containsKey(node.split.segment()) && node.isSettled());
    }

    Stream<Node> parents(Node node) {
        return node.parents.stream()
                .flatMap(parent -> Stream.ofNullable(nodes.get(SegmentSplit.idOf(node.topic(), parent))));
    }

    /** Tells whether a segment waits, and for none of its parents. */
    boolean isNext(Node node) {
        return node.stage == Node.Stage.WAITING && parents(node).allMatch(Node::isFinished);
    }

    /** Returns the ids of the segments that have a descendant of a kind. */
    Set<String> ancestorsOf(Predicate<Node> kind) {
        Set<String> ancestors = new HashSet<>();
        List<Node> childrenFirst = new ArrayList<>(nodes.values());
        Collections.reverse(childrenFirst);
        for (Node node : childrenFirst) {
            if (kind.test(node) || ancestors.contains(node.id())) {
                parents(node).map(Node::id).forEach(ancestors::add);
            }
        }
        return ancestors;
    }

    /** Returns the other unfinished segments that splits and merges connect with a segment. */
    Stream<Node> relatives(Node node) {
        Set<Node> family = new LinkedHashSet<>(List.of(node));
        List<Node> open = of(node.topic()).filter(other -> !other.isFinished()).toList();
        for (Deque<Node> next = new ArrayDeque<>(family); !next.isEmpty(); ) {
            Node member = next.remove();
            for (Node other : open) {
                boolean isRelated = other.parents.contains(member.split.segment())
                        || member.parents.contains(other.split.segment());
                if (isRelated && family.add(other)) {
                    next.add(other);
                }
            }
        }
        return family.stream().skip(1);
    }

    private long lastKnown(String topic) {
        return of(topic).mapToLong(node -> node.split.segment()).max().orElse(-1);
    }
}
