package io.github.v5adapters.flink.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.avro.NameValidator;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/**
 * How a table's values are written, which decides the schema of its producer.
 *
 * @param name as in the table's options
 * @param type what Pulsar calls such values, or {@code NONE} if it has no schema for them
 * @param definition the rows as an Avro schema, or null if none is to be registered
 */
public record ValueFormat(
        String name, SchemaType type, @Nullable String definition) implements Serializable {
    /** The name of the record in a table's JSON schema. */
    public static final String JSON_ROW = "FlinkRow";

    /** A serializer that knows its format. */
    public interface Known {
        ValueFormat format();
    }

    /**
     * Returns the producer's schema on a topic. The broker judges whether one schema may follow another.
     *
     * @param existing the topic's latest schema, if it has one
     * @throws IOException if the topic's consumers could not read the values
     */
    public Schema<byte[]> on(String topic, @Nullable SchemaInfo existing) throws IOException {
        SchemaType theirs = existing == null ? SchemaType.BYTES : existing.getType();
        if (definition != null
                && (existing == null || (theirs == type && (type == SchemaType.AVRO || isOfATable(existing))))) {
            return new Encoded(SchemaInfo.builder()
                    .name("")
                    .type(type)
                    .schema(definition.getBytes(UTF_8))
                    .properties(Map.of())
                    .build());
        }
        boolean isText = type == SchemaType.JSON || name.equals("csv");
        boolean isProtobuf =
                name.equals("protobuf") && (theirs == SchemaType.PROTOBUF || theirs == SchemaType.PROTOBUF_NATIVE);
        if (!(theirs == type
                || theirs == SchemaType.BYTES
                || theirs == SchemaType.NONE
                || name.equals("raw")
                || isProtobuf
                || (isText && theirs == SchemaType.STRING))) {
            throw new IOException("Cannot write the format '" + name + "' to '" + topic + "', whose schema is " + theirs
                    + ", since its consumers could not read that: use the topic's format, or another topic.");
        }
        if (existing == null || type != SchemaType.JSON || theirs != type) {
            return Schema.AUTO_PRODUCE_BYTES();
        }
        if (definition != null) {
            requireReadable(topic, parse(definition), parse(existing.getSchemaDefinition()));
        }
        return new Encoded(existing);
    }

    /** A table's JSON schema follows the table. Any other is its consumers' own. */
    private static boolean isOfATable(SchemaInfo schema) {
        return parse(schema.getSchemaDefinition()).getFullName().equals(JSON_ROW);
    }

    /** JSON is read by its names, so only the columns that both have must agree. Any value can be read as a text. */
    private static void requireReadable(String topic, org.apache.avro.Schema ours, org.apache.avro.Schema theirs)
            throws IOException {
        for (org.apache.avro.Schema.Field column : ours.getFields()) {
            org.apache.avro.Schema.Field field =
                    theirs.getType() == org.apache.avro.Schema.Type.RECORD ? theirs.getField(column.name()) : null;
            String written = kindOf(column.schema());
            String read = field == null ? "" : kindOf(field.schema());
            boolean isScalar = !written.equals("an array") && !written.equals("an object");
            if (!read.isEmpty() && !read.equals(written) && !(isScalar && read.equals("a text"))) {
                throw new IOException("The column '" + column.name() + "' is written as " + written
                        + ", but the schema of '" + topic + "' has " + read + " there: change the column's type.");
            }
        }
    }

    /** Returns the empty text for a type that has several forms in JSON. */
    private static String kindOf(org.apache.avro.Schema type) {
        if (type.isUnion()) {
            List<org.apache.avro.Schema> some =
                    type.getTypes().stream().filter(each -> !each.isNullable()).toList();
            return some.size() == 1 ? kindOf(some.get(0)) : "";
        }
        return type.getProp("logicalType") != null
                ? ""
                : switch (type.getType()) {
                    case INT, LONG, FLOAT, DOUBLE -> "a number";
                    case BOOLEAN -> "a boolean";
                    case ARRAY -> "an array";
                    case RECORD, MAP -> "an object";
                    default -> "a text";
                };
    }

    private static org.apache.avro.Schema parse(String definition) {
        return new org.apache.avro.Schema.Parser(NameValidator.NO_VALIDATION)
                .setValidateDefaults(false)
                .parse(definition);
    }

    /** Values that a format has encoded already. */
    private static final class Encoded implements Schema<byte[]> {
        private final SchemaInfo info;

        Encoded(SchemaInfo info) {
            this.info = info;
        }

        @Override
        public byte[] encode(byte[] value) {
            return value;
        }

        @Override
        public SchemaInfo getSchemaInfo() {
            return info;
        }

        @Override
        public Schema<byte[]> clone() {
            return this;
        }
    }
}
