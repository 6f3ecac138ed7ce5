package io.github.v5adapters.flink.sink;

import io.github.v5adapters.flink.internal.Position;
import io.github.v5adapters.flink.internal.StateFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.pulsar.client.api.transaction.TxnID;

/**
 * A transaction whose messages are all stored, and which is committed when its checkpoint completes.
 *
 * @param segment with the position, it locates one of the messages, which shows the outcome while the broker has it
 * @param run names its writer from start to close. Version 1 has none, and gives the empty text.
 * @param number counts the transactions of that run, which are committed in this order
 */
record PreparedTransaction(TxnID id, String topic, long segment, Position position, String run, long number) {
    static final StateFormat<PreparedTransaction> FORMAT = new StateFormat<>(2) {
        @Override
        public void write(PreparedTransaction transaction, DataOutput out) throws IOException {
            out.writeLong(transaction.id.getMostSigBits());
            out.writeLong(transaction.id.getLeastSigBits());
            out.writeUTF(transaction.topic);
            out.writeLong(transaction.segment);
            transaction.position.write(out);
            out.writeUTF(transaction.run);
            out.writeLong(transaction.number);
        }

        @Override
        public PreparedTransaction read(int version, DataInput in) throws IOException {
            return new PreparedTransaction(
                    new TxnID(in.readLong(), in.readLong()),
                    in.readUTF(),
                    in.readLong(),
                    Position.read(in),
                    version == 1 ? "" : in.readUTF(),
                    version == 1 ? 0 : in.readLong());
        }
    };
}
