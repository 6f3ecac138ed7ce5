package io.github.v5adapters.flink.source;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * Decides the watermark of the whole source. It talks to neither Pulsar nor Flink. One thread calls it.
 *
 * <p>Every reader emits this one watermark: the least of all segments', where one that is about to start holds it. So any
 * reader can take any segment and make no record late. A reader without segments need not go idle either, which would let
 * the watermark pass the rows that a chained operator still holds.
 *
 * <p>A split can leave a segment with few messages or none. Had there been no split, the other keys would have moved its
 * watermark on. So a quiet segment follows the rest of its topic, a round behind, in which its late messages can still come.
 */
final class Watermarks {
    private static final Events.EventTime UNKNOWN = new Events.EventTime(Long.MIN_VALUE, false, false);

    private final Lineage lineage;
    private final BiConsumer<Integer, SourceEvent> readers;
    private final Map<String, Events.EventTime> times = new HashMap<>();
    private final Map<Integer, Events.Limit> announced = new HashMap<>();

    /** The segments that were quiet in the last round, each with the watermark that its topic had then. */
    private Map<String, Long> leads = new HashMap<>();

    Watermarks(Lineage lineage, BiConsumer<Integer, SourceEvent> readers) {
        this.lineage = lineage;
        this.readers = readers;
    }

    void started(int reader) {
        announced.remove(reader);
        leads.clear();
    }

    void note(String split, Events.EventTime time) {
        times.put(split, time);
        if (!time.isQuiet()) {
            leads.remove(split);
        }
    }

    /** The segment is read from an earlier place, or for the first time. */
    void forget(String split) {
        note(split, UNKNOWN);
    }

    void moved(Node node) {
        long watermark = timeOf(node).watermark();
        note(node.id(), new Events.EventTime(watermark, false, false));
        readers.accept(node.reader, new Events.Inherit(node.id(), watermark));
    }

    void announce(int readerCount) {
        Events.Limit limit = limit();
        for (int reader = 0; reader < readerCount; reader++) {
            if (!limit.equals(announced.put(reader, limit))) {
                readers.accept(reader, limit);
            }
        }
    }

    /** Runs one round, which is void unless every reader is there. */
    void advanceQuiet(boolean isWhole) {
        times.keySet().removeIf(split -> lineage.get(split) == null);
        Map<String, Long> before = leads;
        leads = new HashMap<>();
        for (String topic : lineage.topics()) {
            if (!isWhole || !lineage.hasChanged(topic)) {
                continue;
            }
            long lead = leadOf(topic);
            lineage.of(topic).filter(Node::isRead).forEach(node -> {
                Events.EventTime time = timeOf(node);
                if (time.isQuiet() && !time.isIdle()) {
                    leads.put(node.id(), lead);
                    long target = before.getOrDefault(node.id(), Long.MIN_VALUE);
                    if (target > time.watermark()) {
                        readers.accept(node.reader, new Events.Follow(node.id(), target));
                    }
                }
            });
        }
    }

    /** As in Flink, idle segments do not count, and once all are idle the greatest watermark holds. */
    private Events.Limit limit() {
        if (lineage.all().stream().anyMatch(node -> node.lacksChildren() || lineage.isNext(node))) {
            return new Events.Limit(Long.MIN_VALUE, false);
        }
        List<Events.EventTime> read =
                lineage.all().stream().filter(Node::isRead).map(this::timeOf).toList();
        OptionalLong least = least(read.stream().filter(time -> !time.isIdle()));
        return new Events.Limit(least.orElseGet(() -> greatest(read.stream())), least.isEmpty());
    }

    private long leadOf(String topic) {
        List<Events.EventTime> all = lineage.of(topic)
                .filter(node -> node.isRead() || node.isFinished())
                .map(this::timeOf)
                .toList();
        return least(all.stream()
                        .filter(time -> !time.isQuiet() && !time.isIdle() && time.watermark() > Long.MIN_VALUE))
                .orElseGet(() -> greatest(all.stream()));
    }

    private Events.EventTime timeOf(Node node) {
        return times.getOrDefault(node.id(), UNKNOWN);
    }

    private static OptionalLong least(Stream<Events.EventTime> times) {
        return times.mapToLong(Events.EventTime::watermark).min();
    }

    private static long greatest(Stream<Events.EventTime> times) {
        return times.mapToLong(Events.EventTime::watermark).max().orElse(Long.MIN_VALUE);
    }
}
