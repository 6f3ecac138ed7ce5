package io.github.v5adapters.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.v5adapters.flink.StateFixtures;
import io.github.v5adapters.flink.internal.Position;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import org.apache.pulsar.client.api.transaction.TxnID;
import org.junit.jupiter.api.Test;

class SinkStateTest {
    @Test
    void aStoredWriterStateStillOpens() throws IOException {
        StateFixtures.assertOpens("writer", 1, WriterState.FORMAT, new WriterState(new UUID(3, 41), new TxnID(3, 41)));
        StateFixtures.assertStoredAs("writer", WriterState.FORMAT, new WriterState(new UUID(5, 6), null));
    }

    @Test
    void aStoredCommittableStillOpens() throws IOException {
        StateFixtures.assertOpens("committable", 1, PreparedTransaction.FORMAT, prepared("", 0));
        StateFixtures.assertStoredAs("committable", PreparedTransaction.FORMAT, prepared("run", 12));
    }

    @Test
    void aTransactionsNoteKeepsItsNames() {
        assertThat(new TransactionNote(new TxnID(3, 40), new UUID(5, 6), "run", 1, 7, false)
                        .prepared()
                        .toProperties())
                .isEqualTo(Map.of(
                        "coordinator",
                        "3",
                        "sequence",
                        "40",
                        "owner",
                        "00000000-0000-0005-0000-000000000006",
                        "subtask",
                        "1",
                        "after",
                        "7",
                        "prepared",
                        "true"));
    }

    private static PreparedTransaction prepared(String run, long number) {
        return new PreparedTransaction(new TxnID(3, 40), "topic://a/b/c", 2, Position.afterEntry(7, 9), run, number);
    }
}
