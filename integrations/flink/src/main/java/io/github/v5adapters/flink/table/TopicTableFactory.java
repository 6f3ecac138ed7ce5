package io.github.v5adapters.flink.table;

import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.factories.SerializationFormatFactory;

/** What both SQL connectors do. */
abstract class TopicTableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
    private final boolean isUpsert;

    TopicTableFactory(boolean isUpsert) {
        this.isUpsert = isUpsert;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return TableOptions.REQUIRED;
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return TableOptions.OPTIONAL;
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context table) {
        try {
            return source(table);
        } catch (RuntimeException e) {
            return new RefusedTable(table, e);
        }
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context table) {
        try {
            return sink(table);
        } catch (RuntimeException e) {
            return new RefusedTable(table, e);
        }
    }

    private DynamicTableSource source(Context table) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, table);
        TableOptions options =
                new TableOptions(helper.getOptions(), table.getCatalogTable().getOptions());
        var shape = TableShape.of(
                table,
                helper,
                options,
                isUpsert,
                format -> helper.discoverOptionalDecodingFormat(DeserializationFormatFactory.class, format));
        // An error of a later step of the planner would print the table's hints.
        var unused = options.source()
                .setDeserializer((message, out) -> {}, TypeInformation.of(RowData.class))
                .build();
        return new TopicTableSource(options, shape);
    }

    private DynamicTableSink sink(Context table) {
        FactoryUtil.TableFactoryHelper helper = FactoryUtil.createTableFactoryHelper(this, table);
        TableOptions options =
                new TableOptions(helper.getOptions(), table.getCatalogTable().getOptions());
        var shape = TableShape.of(
                table,
                helper,
                options,
                isUpsert,
                format -> helper.discoverOptionalEncodingFormat(SerializationFormatFactory.class, format));
        var unused = options.sink().setSerializer((row, message) -> {}).build();
        return new TopicTableSink(
                options,
                shape,
                RowSchemas.of(options, shape.value().typeIn(shape.row()).getLogicalType(), table.getClassLoader()));
    }
}
