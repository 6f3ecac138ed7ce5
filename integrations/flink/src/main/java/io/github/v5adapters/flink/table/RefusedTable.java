package io.github.v5adapters.flink.table;

import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.types.DataType;

/**
 * A table with wrong options, which fails when the planner first uses it.
 *
 * <p>If a factory throws, Flink adds every option to the error, and hides only the secrets whose names it knows. It would
 * print the value of {@code authParams}.
 */
final class RefusedTable
        implements ScanTableSource, DynamicTableSink, SupportsReadingMetadata, SupportsWritingMetadata {
    private final String name;
    private final RuntimeException problem;

    RefusedTable(DynamicTableFactory.Context table, RuntimeException problem) {
        name = table.getObjectIdentifier().asSummaryString();
        this.problem = problem;
    }

    @Override
    public ChangelogMode getChangelogMode() {
        throw refusal();
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        throw refusal();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        throw refusal();
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
        throw refusal();
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        throw refusal();
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType type) {
        throw refusal();
    }

    @Override
    public Map<String, DataType> listWritableMetadata() {
        throw refusal();
    }

    @Override
    public void applyWritableMetadata(List<String> keys, DataType type) {
        throw refusal();
    }

    @Override
    public RefusedTable copy() {
        return this;
    }

    @Override
    public String asSummaryString() {
        return name;
    }

    private ValidationException refusal() {
        return new ValidationException("Cannot use the table '" + name + "'. " + problem.getMessage(), problem);
    }
}
