package io.github.v5adapters.flink.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.v5adapters.flink.internal.ValueFormat;
import io.github.v5adapters.flink.sink.MessageSerializer;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.pulsar.client.api.TypedMessageBuilder;
import org.jspecify.annotations.Nullable;

/** Fills a message from a row, whose metadata columns follow the physical ones. */
record RowSerializer(
        @Nullable SerializationSchema<RowData> keyFormat,
        Columns keyColumns,
        SerializationSchema<RowData> valueFormat,
        Columns valueColumns,
        int physicalColumns,
        List<Metadata> metadata,
        boolean isUpsert,
        ValueFormat format)
        implements MessageSerializer<RowData, byte[]>, ValueFormat.Known {

    @Override
    public void open(SerializationSchema.InitializationContext context) throws Exception {
        if (keyFormat != null) {
            keyFormat.open(context);
        }
        valueFormat.open(context);
    }

    @Override
    public void serialize(RowData row, TypedMessageBuilder<byte[]> message) {
        byte[] key = keyFormat == null ? null : keyFormat.serialize(keyColumns.takeFrom(row, RowKind.INSERT));
        if (key != null) {
            // A key that is text goes as text, and so to the segment where other producers put it.
            String text = new String(key, UTF_8);
            if (Arrays.equals(text.getBytes(UTF_8), key)) {
                message.key(text);
            } else {
                message.keyBytes(key);
            }
        }
        RowKind kind = isUpsert ? RowKind.INSERT : row.getRowKind();
        if (isUpsert && (row.getRowKind() == RowKind.DELETE || row.getRowKind() == RowKind.UPDATE_BEFORE)) {
            message.value(null);
        } else {
            boolean isWhole = valueColumns.size() == row.getArity() && kind == row.getRowKind();
            message.value(valueFormat.serialize(isWhole ? row : valueColumns.takeFrom(row, kind)));
        }
        for (int i = 0; i < metadata.size(); i++) {
            if (!row.isNullAt(physicalColumns + i)) {
                metadata.get(i).write(row, physicalColumns + i, message);
            }
        }
    }
}
