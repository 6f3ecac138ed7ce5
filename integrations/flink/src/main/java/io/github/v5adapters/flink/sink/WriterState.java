package io.github.v5adapters.flink.sink;

import io.github.v5adapters.flink.internal.StateFormat;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.UUID;
import org.apache.pulsar.client.api.transaction.TxnID;
import org.jspecify.annotations.Nullable;

/**
 * What a checkpoint holds of a writer.
 *
 * @param owner names the writer and all that are restored from it
 * @param begunAhead a transaction to abort, which is all that version 1 has
 */
record WriterState(UUID owner, @Nullable TxnID begunAhead) {
    static final StateFormat<WriterState> FORMAT = new StateFormat<>(2) {
        @Override
        public void write(WriterState state, DataOutput out) throws IOException {
            out.writeLong(state.owner.getMostSignificantBits());
            out.writeLong(state.owner.getLeastSignificantBits());
        }

        @Override
        public WriterState read(int version, DataInput in) throws IOException {
            long most = in.readLong();
            long least = in.readLong();
            return new WriterState(new UUID(most, least), version == 1 ? new TxnID(most, least) : null);
        }
    };
}
