package io.github.v5adapters.flink.source;

import io.github.v5adapters.flink.StateFixtures;
import io.github.v5adapters.flink.internal.Position;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class SourceStateTest {
    private static final Position INSIDE = new Position(7, 8, 3, 10);
    private static final Position END = Position.afterEntry(5, 6);
    private static final SegmentSplit FINISHED =
            new SegmentSplit("topic://a/b/c", 0, "segment://a/b/c/0000-ffff-0", END, END, END, true);

    @Test
    void aStoredSplitStillOpens() throws IOException {
        StateFixtures.assertOpens("split", 1, SegmentSplit.FORMAT, reading(INSIDE));
        StateFixtures.assertStoredAs("split", SegmentSplit.FORMAT, reading(Position.afterEntry(7, 2)));
    }

    @Test
    void aStoredEnumeratorStateStillOpens() throws IOException {
        StateFixtures.assertOpens("enumerator", 1, EnumeratorState.FORMAT, enumerator(reading(INSIDE)));
        StateFixtures.assertStoredAs(
                "enumerator", EnumeratorState.FORMAT, enumerator(reading(Position.afterEntry(7, 2))));
    }

    private static SegmentSplit reading(Position oldestNeeded) {
        return new SegmentSplit("topic://a/b/c", 2, "segment://a/b/c/0000-7fff-2", INSIDE, oldestNeeded, null, false);
    }

    private static EnumeratorState enumerator(SegmentSplit reading) {
        return new EnumeratorState(
                true,
                List.of(
                        new EnumeratorState.Known(FINISHED, List.of(), false, true),
                        new EnumeratorState.Known(reading, List.of(0L, 1L), true, false)));
    }
}
