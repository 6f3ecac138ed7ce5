package io.github.v5adapters.flink.internal;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** A format of Flink's state. Savepoints are stored data, so a change needs a new version beside the old ones. */
public abstract class StateFormat<S> implements SimpleVersionedSerializer<S> {
    private final int latest;

    /** It writes the given version, and reads all from 1 up to that. */
    protected StateFormat(int latest) {
        this.latest = latest;
    }

    public abstract void write(S state, DataOutput out) throws IOException;

    public abstract S read(int version, DataInput in) throws IOException;

    @Override
    public final int getVersion() {
        return latest;
    }

    @Override
    public final byte[] serialize(S state) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(256);
        write(state, out);
        return out.getCopyOfBuffer();
    }

    @Override
    public final S deserialize(int version, byte[] bytes) throws IOException {
        if (version < 1 || version > latest) {
            throw new IOException("The state has version " + version + ", but this v5-flink reads only up to " + latest
                    + ": restore it with the release that wrote it, or a later one.");
        }
        DataInputDeserializer in = new DataInputDeserializer(bytes);
        S state = read(version, in);
        if (in.available() > 0) {
            throw new IOException("The state is damaged: " + in.available() + " bytes follow its end.");
        }
        return state;
    }
}
