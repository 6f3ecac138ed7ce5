package io.github.v5adapters.ack;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What a tracker should do, as a plain list of every record ever tracked. */
final class ListModel {
    enum Outcome {
        NONE,
        COMPLETED,
        FAILED
    }

    private final List<Id> ids = new ArrayList<>();
    private final List<Outcome> outcomes = new ArrayList<>();

    /** For each lane whose ack has thrown, the index at which it did. */
    private final Map<Integer, Integer> brokenAt = new TreeMap<>();

    private Throwable firstFailure;
    private boolean closed;

    void track(Id id) {
        ids.add(id);
        outcomes.add(Outcome.NONE);
    }

    void complete(int index) {
        if (isOpen(index)) {
            outcomes.set(index, Outcome.COMPLETED);
        }
    }

    void fail(int index, Throwable cause) {
        if (isOpen(index)) {
            outcomes.set(index, Outcome.FAILED);
            noteFailure(cause);
        }
    }

    void ackThrew(Id id, Throwable cause) {
        brokenAt.put(id.lane(), id.index());
        noteFailure(cause);
    }

    void close() {
        closed = true;
    }

    boolean takesRecords() {
        return !closed && firstFailure == null;
    }

    List<Throwable> fatals() {
        return firstFailure == null ? List.of() : List.of(firstFailure);
    }

    /** Returns the outcomes of the records that an ack of this id covers. */
    List<Outcome> coveredBy(Id acked) {
        return ids.stream()
                .filter(id -> id.lane() == acked.lane() && id.index() <= acked.index())
                .map(id -> outcomes.get(id.index()))
                .toList();
    }

    boolean isPastBrokenAck(Id id) {
        return id.index() > brokenAt.getOrDefault(id.lane(), Integer.MAX_VALUE);
    }

    /** Returns, by lane, the index that ends its longest completed prefix. */
    Map<Integer, Integer> prefixEnds() {
        Map<Integer, Integer> ends = new TreeMap<>();
        ids.stream().filter(this::isInPrefix).forEach(id -> ends.put(id.lane(), id.index()));
        return ends;
    }

    long outsidePrefixes() {
        return ids.stream().filter(id -> !isInPrefix(id)).count();
    }

    private boolean isInPrefix(Id id) {
        return !isPastBrokenAck(id) && coveredBy(id).stream().allMatch(Outcome.COMPLETED::equals);
    }

    private boolean isOpen(int index) {
        return !closed && outcomes.get(index) == Outcome.NONE;
    }

    private void noteFailure(Throwable cause) {
        if (firstFailure == null) {
            firstFailure = cause;
        }
    }
}
