package io.github.v5adapters.producer;

import io.github.v5adapters.internal.Schemas;
import java.util.Arrays;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;
import org.jspecify.annotations.Nullable;

/**
 * The schema that V5 is given: it has the user's definition, and takes bytes that are already encoded. So every value
 * is encoded at the call and counts against the memory limit, which V5 does not do for key-value schemas.
 *
 * <p>Two are equal when the broker would take them for the same schema version.
 */
final class WireSchema implements Schema<byte[]> {
    private volatile SchemaInfo info = Schema.BYTES.getSchemaInfo();

    /** Returns the wire form of a schema, or throws {@link UnsupportedOperationException}. */
    static WireSchema of(Schema<?> schema) {
        WireSchema wire = new WireSchema();
        wire.define(schema);
        return wire;
    }

    /**
     * Takes a schema's definition, before this is first used. V5 wants the schema before it is told the topic, and
     * {@code AUTO_PRODUCE_BYTES} has no definition until the topic is known.
     */
    void define(Schema<?> schema) {
        SchemaInfo definition = schema.getSchemaInfo();
        if (definition == null || definition.getType() == SchemaType.NONE) {
            return;
        }
        if (Schemas.isSeparatedKeyValue(definition)) {
            throw Refusals.separatedKeyValue();
        }
        if (definition.getType() == SchemaType.EXTERNAL) {
            throw Refusals.externalSchema();
        }
        info = definition;
    }

    @Override
    public byte[] encode(byte[] payload) {
        return payload;
    }

    @Override
    public byte[] decode(byte[] payload) {
        return payload;
    }

    @Override
    public SchemaInfo getSchemaInfo() {
        return info;
    }

    @Override
    public Schema<byte[]> clone() {
        return this;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WireSchema that
                && info.getType() == that.info.getType()
                && Arrays.equals(info.getSchema(), that.info.getSchema());
    }

    /** Is the same in every JVM, as producer names are made from it. */
    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(info.getSchema()) + info.getType().getValue();
    }
}
