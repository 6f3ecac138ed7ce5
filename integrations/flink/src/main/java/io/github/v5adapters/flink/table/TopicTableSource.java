package io.github.v5adapters.flink.table;

import io.github.v5adapters.flink.source.ScalableTopicSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;

/** A table as the planner reads it. */
final class TopicTableSource implements ScanTableSource, SupportsReadingMetadata, SupportsWatermarkPushDown {
    private final TableOptions options;
    private final TableShape<DecodingFormat<DeserializationSchema<RowData>>> shape;
    private List<Metadata> metadata = List.of();
    private DataType produced;
    private WatermarkStrategy<RowData> watermarks = WatermarkStrategy.noWatermarks();

    TopicTableSource(TableOptions options, TableShape<DecodingFormat<DeserializationSchema<RowData>>> shape) {
        this.options = options;
        this.shape = shape;
        produced = shape.row();
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return shape.changes();
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return Metadata.types(List.of(Metadata.values()));
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType producedType) {
        metadata = Metadata.named(keys);
        produced = producedType;
    }

    /** The physical columns cannot be projected, and the planner then wants the metadata whole too. */
    @Override
    public boolean supportsMetadataProjection() {
        return false;
    }

    @Override
    public void applyWatermark(WatermarkStrategy<RowData> strategy) {
        watermarks = strategy;
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        DataType row = shape.row();
        var keyFormat = shape.keyFormat();
        RowDeserializer rows = new RowDeserializer(
                keyFormat == null
                        ? null
                        : keyFormat.createRuntimeDecoder(context, shape.key().typeIn(row)),
                shape.key().filler(row),
                shape.valueFormat().createRuntimeDecoder(context, shape.value().typeIn(row)),
                shape.value().filler(row),
                shape.physicalColumns(),
                metadata,
                shape.isUpsert());
        ScalableTopicSource<RowData> source = options.source()
                .setDeserializer(rows, context.<RowData>createTypeInformation(produced))
                .build();
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(ProviderContext provider, StreamExecutionEnvironment env) {
                DataStreamSource<RowData> stream = env.fromSource(source, watermarks, asSummaryString());
                provider.generateUid(ScalableTopicTableFactory.IDENTIFIER).ifPresent(stream::uid);
                return stream;
            }

            @Override
            public boolean isBounded() {
                return source.getBoundedness() == Boundedness.BOUNDED;
            }

            @Override
            public Optional<Integer> getParallelism() {
                return options.values().getOptional(FactoryUtil.SOURCE_PARALLELISM);
            }
        };
    }

    @Override
    public TopicTableSource copy() {
        TopicTableSource copy = new TopicTableSource(options, shape);
        copy.metadata = metadata;
        copy.produced = produced;
        copy.watermarks = watermarks;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return options.topicNames();
    }
}
