package io.github.v5adapters.flink.source;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.client.Segment;
import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.internal.Futures;
import io.github.v5adapters.flink.internal.Position;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Takes a topic into a source: opens its subscription, and fixes where its segments start and stop. Its calls block. */
final class Intake {
    private final V5ClientAdapter client;
    private final SourceSettings settings;
    private final @Nullable Subscription subscription;
    private final Positions positions;

    Intake(V5ClientAdapter client, SourceSettings settings, @Nullable Subscription subscription) {
        this.client = client;
        this.settings = settings;
        this.subscription = subscription;
        positions = new Positions(client);
    }

    /** Returns the segments of a topic that the state does not know. */
    List<Node> open(String topic, StartPosition start) throws IOException {
        String name = settings.nameOf(topic);
        List<Segment> layout = Futures.get(client.segments(name)); // fails where subscribing would create the topic
        Map<Long, Position> cursors = new HashMap<>();
        if (start.kind == StartPosition.Kind.SUBSCRIPTION) {
            Map<Long, Position> ends = positions.ends(name);
            for (Segment segment : layout) {
                cursors.put(
                        segment.id(),
                        positions
                                .ofSubscription(segment, requireNonNull(settings.subscription()))
                                .orElse(ends.getOrDefault(segment.id(), Position.START)));
            }
        }
        if (subscription != null) {
            subscription.open(topic, name);
            layout = Futures.get(client.segments(name));
        }
        StopPosition stop = settings.stop();
        boolean needsEnds =
                stop != null || start.kind == StartPosition.Kind.LATEST || start.kind == StartPosition.Kind.TIMESTAMP;
        Map<Long, Position> ends = needsEnds ? positions.ends(name) : Map.of();
        var firsts =
                layout.stream().collect(Collectors.toMap(Segment::id, segment -> positions.first(segment.topic())));
        List<Node> nodes = new ArrayList<>();
        for (Segment segment : layout) {
            Optional<Position> first = Futures.get(requireNonNull(firsts.get(segment.id())));
            Position end = first.isEmpty() ? Position.START : ends.getOrDefault(segment.id(), Position.START);
            Position from = switch (start.kind) {
                case EARLIEST -> Position.START;
                case LATEST -> end;
                case TIMESTAMP -> positions.atTime(segment, start.millis, end);
                case SUBSCRIPTION -> cursors.getOrDefault(segment.id(), Position.START);
            };
            // A start must lie in a ledger that is stored, or it would look as if messages were missing.
            from = first.isEmpty() ? Position.START : Collections.max(List.of(from, first.get()));
            Position to = stop == null ? null : stop.millis == null ? end : positions.atTime(segment, stop.millis, end);
            nodes.add(new Node(
                    SegmentSplit.of(topic, segment, from, to), segment.parents(), stop != null || segment.isSealed()));
        }
        return nodes;
    }

    /** Goes on with a topic whose restored positions have all been reported. */
    void reopen(String topic, Lineage restored) throws IOException {
        List<Segment> layout = Futures.get(settings.layout(client, topic));
        if (layout.isEmpty()) {
            drop(topic, restored);
            return;
        }
        if (subscription == null) {
            return;
        }
        if (settings.isBounded()) {
            subscription.open(topic, settings.nameOf(topic));
            return;
        }
        Set<Long> passed = new RestoreCheck(client, settings, subscription).run(topic, restored, layout);
        subscription.open(topic, settings.nameOf(topic));
        restored.follow(topic, layout);
        restored.of(topic)
                .filter(node -> !node.isFinished())
                .map(node -> node.split)
                .filter(split -> !split.isAtStart() || passed.contains(split.segment()))
                .forEach(subscription::holdFrom);
        subscription.flush();
    }

    /** Leaves a topic that has been deleted. */
    void drop(String topic, Lineage lineage) throws IOException {
        settings.reportDeleted("the topic '" + topic + "'");
        lineage.forget(topic);
        if (subscription != null) {
            subscription.close(topic);
        }
    }
}
