package io.github.v5adapters.flink.table;

import io.github.v5adapters.flink.internal.ValueFormat;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;

/** A table as the planner writes it. */
final class TopicTableSink implements DynamicTableSink, SupportsWritingMetadata {
    private final TableOptions options;
    private final TableShape<EncodingFormat<SerializationSchema<RowData>>> shape;
    private final ValueFormat format;
    private List<Metadata> metadata = List.of();

    TopicTableSink(
            TableOptions options, TableShape<EncodingFormat<SerializationSchema<RowData>>> shape, ValueFormat format) {
        this.format = format;
        this.options = options;
        this.shape = shape;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return shape.changes();
    }

    @Override
    public Map<String, DataType> listWritableMetadata() {
        return Metadata.types(Metadata.WRITABLE);
    }

    @Override
    public void applyWritableMetadata(List<String> keys, DataType consumedType) {
        metadata = Metadata.named(keys);
        if (shape.keyFormat() != null && metadata.contains(Metadata.KEY)) {
            throw new ValidationException(
                    "Both 'key.format' and the metadata column 'key' give the key: make the column VIRTUAL.");
        }
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        DataType row = shape.row();
        var keyFormat = shape.keyFormat();
        RowSerializer rows = new RowSerializer(
                keyFormat == null
                        ? null
                        : keyFormat.createRuntimeEncoder(context, shape.key().typeIn(row)),
                shape.key(),
                shape.valueFormat().createRuntimeEncoder(context, shape.value().typeIn(row)),
                shape.value(),
                shape.physicalColumns(),
                metadata,
                shape.isUpsert(),
                format);
        return SinkV2Provider.of(
                options.sink().setSerializer(rows).build(), options.values().get(FactoryUtil.SINK_PARALLELISM));
    }

    @Override
    public TopicTableSink copy() {
        TopicTableSink copy = new TopicTableSink(options, shape, format);
        copy.metadata = metadata;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return options.topicNames();
    }
}
