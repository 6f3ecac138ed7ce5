package io.github.v5adapters.consumer;

import io.github.v5adapters.consumer.OpenRecord.State;
import io.github.v5adapters.source.Delivery;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.pulsar.client.api.MessageId;
import org.jspecify.annotations.Nullable;

/** One topic's open records, by position and in the order last handed out. Its {@link Feed}'s monitor guards it. */
final class OpenRecords<T> {
    /** A cumulative ack may name a record that is already settled, if it is among this many latest ones. */
    private static final int REMEMBERED = 4096;

    private final Map<MessageId, OpenRecord<T>> byPosition = new LinkedHashMap<>();
    private final @Nullable MessageId[] settledPositions = new MessageId[REMEMBERED];
    private final long[] settledNumbers = new long[REMEMBERED];
    private int nextSettled;
    private long lastNumber;
    private long weight;

    /** Makes a record the latest. It takes over from an open delivery of the same message. */
    @SuppressWarnings("ReferenceEquality")
    void add(OpenRecord<T> record, State state) {
        OpenRecord<T> previous = byPosition.remove(record.position());
        byPosition.put(record.position(), record);
        if (previous != record) {
            weight += record.weight;
            if (previous != null) {
                previous.state = State.SETTLED;
                previous.stopTimer();
                record.earlier = previous;
            }
        }
        record.state = state;
        record.number = ++lastNumber;
    }

    @Nullable
    OpenRecord<T> get(MessageId position) {
        return byPosition.get(position);
    }

    void settle(OpenRecord<T> record, Consumer<Delivery<T>> outcome) {
        byPosition.remove(record.position());
        for (OpenRecord<T> copy = record; copy != null; copy = copy.earlier) {
            weight -= copy.weight;
        }
        settledPositions[nextSettled] = record.position();
        settledNumbers[nextSettled] = record.number;
        nextSettled = (nextSettled + 1) % REMEMBERED;
        record.settle(outcome);
    }

    /** Returns the number of a record that is open or lately settled. */
    OptionalLong numberOf(MessageId position) {
        OpenRecord<T> record = byPosition.get(position);
        if (record != null) {
            return OptionalLong.of(record.number);
        }
        for (int age = 1; age <= REMEMBERED; age++) {
            int slot = Math.floorMod(nextSettled - age, REMEMBERED);
            if (position.equals(settledPositions[slot])) {
                return OptionalLong.of(settledNumbers[slot]);
            }
        }
        return OptionalLong.empty();
    }

    /** Returns the records that are with the application, oldest first, for as long as the condition holds. */
    List<OpenRecord<T>> heldWhile(Predicate<OpenRecord<T>> condition) {
        List<OpenRecord<T>> held = new ArrayList<>();
        for (OpenRecord<T> record : byPosition.values()) {
            if (record.state == State.HELD) {
                if (!condition.test(record)) {
                    break;
                }
                held.add(record);
            }
        }
        return held;
    }

    /** Returns about how many bytes the records keep alive. */
    long weight() {
        return weight;
    }

    void clear() {
        byPosition.values().forEach(record -> record.settle(delivery -> {}));
        byPosition.clear();
        weight = 0;
    }
}
