package io.github.v5adapters.ack;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A tracker and a {@link ListModel} that are given the same calls, and a log of the tracker's acks. */
final class Rig {
    /** Where acks run. */
    enum Acks {
        INLINE,
        DIRECT_EXECUTOR,
        DELAYED_EXECUTOR
    }

    record Options(int lanes, int bound, Acks acks) {}

    /** An ack, and what was true when it began. */
    record Ack(Id id, List<ListModel.Outcome> covered, boolean nested, boolean pastBrokenAck, boolean afterClose) {}

    final Options options;
    final ListModel model = new ListModel();
    final StreamAckTracker<Id> tracker;
    final List<Ack> acks = new ArrayList<>();
    final List<Throwable> fatals = new ArrayList<>();

    private final Consumer<Id> downstream;
    private final List<Receipt> receipts = new ArrayList<>();
    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final Queue<Consumer<Id>> duringNextAcks = new ArrayDeque<>();
    private final Set<Integer> lanesInAck = new HashSet<>();
    private boolean closeReturned;

    Rig(Options options) {
        this(options, id -> {});
    }

    Rig(Options options, Consumer<Id> downstream) {
        this.options = options;
        this.downstream = downstream;
        StreamAckTracker.Builder<Id> builder =
                StreamAckTracker.builder(this::ack, fatals::add).maxInFlight(options.bound());
        if (options.lanes() > 1) {
            builder.lanes(Id::lane);
        }
        switch (options.acks()) {
            case INLINE -> {}
            case DIRECT_EXECUTOR -> builder.ackExecutor(Runnable::run);
            case DELAYED_EXECUTOR -> builder.ackExecutor(tasks::add);
        }
        tracker = builder.build();
    }

    /** Tracks a record, or checks that the tracker refuses it, as is due. */
    void track(int lane) {
        Id id = new Id(receipts.size(), lane % options.lanes());
        if (model.takesRecords() && tracker.inFlight() < options.bound()) {
            receipts.add(tracker.track(id));
            model.track(id);
        } else {
            assertThatIllegalStateException().isThrownBy(() -> tracker.track(id));
        }
    }

    /** Runs an action on the index of the record that is this many back from the newest, if there are any records. */
    void pick(int back, Consumer<Integer> action) {
        if (!receipts.isEmpty()) {
            action.accept(receipts.size() - 1 - back % receipts.size());
        }
    }

    void complete(int index) {
        model.complete(index);
        receipts.get(index).complete();
    }

    void completeThrough(int index) {
        for (int i = 0; i <= index; i++) {
            model.complete(i);
        }
        receipts.get(index).completeThrough();
    }

    void fail(int index) {
        Throwable cause = new Exception("record " + index);
        model.fail(index, cause);
        receipts.get(index).fail(cause);
    }

    void close() {
        model.close();
        tracker.close();
        closeReturned = true;
    }

    void duringNextAck(Runnable action) {
        duringNextAcks.add(id -> action.run());
    }

    void breakNextAck() {
        duringNextAcks.add(id -> {
            RuntimeException cause = new RuntimeException("ack of " + id);
            model.ackThrew(id, cause);
            throw cause;
        });
    }

    void runTasks() {
        while (!tasks.isEmpty()) {
            runOneTask();
        }
    }

    void runOneTask() {
        if (!tasks.isEmpty()) {
            tasks.remove().run();
        }
    }

    boolean isAtRest() {
        return tasks.isEmpty() || closeReturned;
    }

    /** Returns, by lane, the index of the last record acked. */
    Map<Integer, Integer> lastAcks() {
        Map<Integer, Integer> last = new TreeMap<>();
        acks.forEach(ack -> last.put(ack.id().lane(), ack.id().index()));
        return last;
    }

    // It logs and never asserts, since the tracker would catch the error.
    private void ack(Id id) {
        boolean nested = !lanesInAck.add(id.lane());
        acks.add(new Ack(id, model.coveredBy(id), nested, model.isPastBrokenAck(id), closeReturned));
        try {
            downstream.accept(id);
            if (!duringNextAcks.isEmpty()) {
                duringNextAcks.remove().accept(id);
            }
        } finally {
            lanesInAck.remove(id.lane());
        }
    }

    @Override
    public String toString() {
        return options + ", acked " + acks.stream().map(Ack::id).toList();
    }
}
