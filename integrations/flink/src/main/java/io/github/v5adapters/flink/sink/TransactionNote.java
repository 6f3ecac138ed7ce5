package io.github.v5adapters.flink.sink;

import java.util.Map;
import java.util.UUID;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.transaction.TxnID;

/**
 * What a writer notes of a transaction: once before its first message, and once before a checkpoint may hold it.
 *
 * @param run names the writer from start to close, and is the name of its producer on the journal
 * @param after the last checkpoint before the transaction began
 */
record TransactionNote(TxnID id, UUID owner, String run, int subtask, long after, boolean isPrepared) {
    static TransactionNote of(Message<byte[]> note) {
        return new TransactionNote(
                new TxnID(
                        Long.parseLong(note.getProperty("coordinator")), Long.parseLong(note.getProperty("sequence"))),
                UUID.fromString(note.getProperty("owner")),
                note.getProducerName(),
                Integer.parseInt(note.getProperty("subtask")),
                Long.parseLong(note.getProperty("after")),
                Boolean.parseBoolean(note.getProperty("prepared")));
    }

    TransactionNote prepared() {
        return new TransactionNote(id, owner, run, subtask, after, true);
    }

    Map<String, String> toProperties() {
        return Map.of(
                "coordinator", Long.toString(id.getMostSigBits()),
                "sequence", Long.toString(id.getLeastSigBits()),
                "owner", owner.toString(),
                "subtask", Integer.toString(subtask),
                "after", Long.toString(after),
                "prepared", Boolean.toString(isPrepared));
    }
}
