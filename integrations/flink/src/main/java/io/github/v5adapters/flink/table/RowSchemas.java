package io.github.v5adapters.flink.table;

import io.github.v5adapters.flink.internal.ValueFormat;
import org.apache.avro.Schema;
import org.apache.avro.SchemaParseException;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Describes a table's values to Pulsar, which takes Avro's notation for JSON too. */
final class RowSchemas {
    private static final Logger LOG = LoggerFactory.getLogger(RowSchemas.class);

    private RowSchemas() {}

    static ValueFormat of(TableOptions options, LogicalType row, ClassLoader formats) {
        String name = options.valueFormat();
        boolean registers = options.values().get(TableOptions.REGISTER_SCHEMA);
        if (name.equals("avro") && options.ofValueFormat("encoding", "binary").equalsIgnoreCase("binary")) {
            boolean hasLegacyTimes = Boolean.parseBoolean(options.ofValueFormat("timestamp_mapping.legacy", "true"));
            return new ValueFormat(name, SchemaType.AVRO, registers ? avro(row, hasLegacyTimes, formats) : null);
        }
        if (name.equals("json")) {
            return new ValueFormat(name, SchemaType.JSON, registers ? json(row) : null);
        }
        return new ValueFormat(
                name, name.endsWith("-json") || name.equals("avro") ? SchemaType.JSON : SchemaType.NONE, null);
    }

    /** Only the format knows the schema that it writes with. It is in a jar of its own, whose Avro may be relocated. */
    private static String avro(LogicalType row, boolean hasLegacyTimes, ClassLoader formats) {
        try {
            return formats.loadClass("org.apache.flink.formats.avro.typeutils.AvroSchemaConverter")
                    .getMethod("convertToSchema", LogicalType.class, boolean.class)
                    .invoke(null, row.copy(false), hasLegacyTimes)
                    .toString();
        } catch (ReflectiveOperationException e) {
            throw new ValidationException(
                    "Cannot ask the format 'avro' for its schema: to write without one, set '"
                            + TableOptions.REGISTER_SCHEMA.key() + "' = 'false'.",
                    e);
        }
    }

    private static @Nullable String json(LogicalType row) {
        try {
            return json(row.copy(false), ValueFormat.JSON_ROW).toString();
        } catch (SchemaParseException e) {
            LOG.warn("The sink registers no schema, since Pulsar has none for such column names: {}", e.getMessage());
            return null;
        }
    }

    private static Schema json(LogicalType type, String name) {
        Schema schema = switch (type.getTypeRoot()) {
            case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
            case TINYINT, SMALLINT, INTEGER, INTERVAL_YEAR_MONTH -> Schema.create(Schema.Type.INT);
            case BIGINT, INTERVAL_DAY_TIME -> Schema.create(Schema.Type.LONG);
            case FLOAT -> Schema.create(Schema.Type.FLOAT);
            case DOUBLE, DECIMAL -> Schema.create(Schema.Type.DOUBLE);
            case BINARY, VARBINARY -> Schema.create(Schema.Type.BYTES);
            case ARRAY -> Schema.createArray(json(((ArrayType) type).getElementType(), name));
            case MAP -> Schema.createMap(json(((MapType) type).getValueType(), name));
            case MULTISET -> Schema.createMap(Schema.create(Schema.Type.INT));
            case ROW ->
                Schema.createRecord(
                        name,
                        null,
                        null,
                        false,
                        ((RowType) type)
                                .getFields().stream()
                                        .map(field -> new Schema.Field(
                                                field.getName(),
                                                json(field.getType(), name + "_" + field.getName()),
                                                null,
                                                field.getType().isNullable() ? Schema.Field.NULL_DEFAULT_VALUE : null))
                                        .toList());
            default -> Schema.create(Schema.Type.STRING);
        };
        return type.isNullable() ? Schema.createUnion(Schema.create(Schema.Type.NULL), schema) : schema;
    }
}
