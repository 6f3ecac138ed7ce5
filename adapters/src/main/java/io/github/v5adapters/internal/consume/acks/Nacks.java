package io.github.v5adapters.internal.consume.acks;

import io.github.v5adapters.internal.id.Positions;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.jspecify.annotations.Nullable;

/**
 * The messages of one segment that the application has nacked, and not acknowledged since. The segment's monitor guards it.
 *
 * <p>An entry has <em>failed</em> if this consumer has it, and each of its unacknowledged messages was nacked at least once. Beyond its bound it notes no more entries, which only makes children wait.
 */
public final class Nacks {
    public static final int MAX_ENTRIES = 65_536;

    private final NavigableMap<MessageIdAdv, Entry> entries = new TreeMap<>(Positions::compareEntries);
    private int failed;

    /** Returns how many stored entries have failed. */
    public int failed() {
        return failed;
    }

    /** Takes the id that the message was delivered with, and the number of its chunks or 1. */
    public void nacked(MessageIdAdv id, int chunks) {
        if (entries.size() < MAX_ENTRIES) {
            entries.computeIfAbsent(id, first -> new Entry(chunks));
        }
        change(id, entry -> {
            entry.nacked.set(indexOf(id));
            entry.delivered = id;
        });
    }

    public boolean hasEntryOf(MessageIdAdv id) {
        return entries.containsKey(id);
    }

    public void handedOut(MessageIdAdv id) {
        change(id, entry -> {
            entry.delivered = id;
            entry.acknowledging.clear();
        });
    }

    /** Comes before the ack is sent. An id with no batch index stands for its whole entry. */
    public void acknowledged(MessageIdAdv id) {
        change(id, entry -> {
            entry.acknowledging.set(indexOf(id));
            entry.nacked.clear(indexOf(id), id.getBatchIndex() < 0 ? Integer.MAX_VALUE : indexOf(id) + 1);
        });
    }

    /** Comes before a cumulative ack is sent. */
    public void acknowledgedThrough(MessageIdAdv id) {
        while (!entries.isEmpty() && Positions.compareEntries(entries.firstKey(), id) <= 0) {
            change(entries.firstKey(), entry -> entry.nacked.clear());
        }
    }

    /** Comes before the broker is asked to give an entry to any consumer. */
    public void takenBack(MessageIdAdv id) {
        change(id, entry -> entry.delivered = null);
    }

    /** An entry that another consumer has acknowledged does not come again, and must not go on counting. */
    public void allTakenBack() {
        List.copyOf(entries.keySet()).forEach(this::takenBack);
    }

    public void clear() {
        entries.clear();
        failed = 0;
    }

    private void change(MessageIdAdv id, java.util.function.Consumer<Entry> change) {
        Entry entry = entries.isEmpty() ? null : entries.get(id);
        if (entry != null) {
            change.accept(entry);
            failed -= entry.counted;
            entry.counted = entry.hasFailed() ? entry.chunks : 0;
            failed += entry.counted;
            if (entry.nacked.isEmpty()) {
                entries.remove(id);
            }
        }
    }

    private static int indexOf(MessageIdAdv id) {
        return Math.max(0, id.getBatchIndex());
    }

    private static final class Entry {
        final BitSet nacked = new BitSet();
        final BitSet acknowledging = new BitSet();
        final int chunks;

        @Nullable
        MessageIdAdv delivered;

        int counted;

        Entry(int chunks) {
            this.chunks = chunks;
        }

        /** The ids of a batch share the set of its unacknowledged messages, also those that are not handed out yet. */
        boolean hasFailed() {
            if (delivered == null || nacked.isEmpty()) {
                return false;
            }
            BitSet unacknowledged = delivered.getAckSet();
            if (unacknowledged == null) {
                return delivered.getBatchIndex() < 0;
            }
            synchronized (unacknowledged) {
                return unacknowledged.stream().allMatch(index -> nacked.get(index) || acknowledging.get(index));
            }
        }
    }
}
