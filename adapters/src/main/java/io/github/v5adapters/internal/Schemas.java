package io.github.v5adapters.internal;

import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.impl.schema.AutoConsumeSchema;
import org.apache.pulsar.client.impl.schema.KeyValueSchemaInfo;
import org.apache.pulsar.client.impl.v5.V5Interop;
import org.apache.pulsar.common.schema.KeyValueEncodingType;
import org.apache.pulsar.common.schema.SchemaInfo;
import org.apache.pulsar.common.schema.SchemaType;

/** What only Pulsar's implementation knows of a schema. */
public final class Schemas {
    private Schemas() {}

    /** Returns a V5 schema that V5 unwraps to this very v4 schema. */
    public static <T> org.apache.pulsar.client.api.v5.schema.Schema<T> toV5(Schema<T> schema) {
        return V5Interop.toV5Schema(schema);
    }

    /** Tells whether this is {@link Schema#AUTO_CONSUME()}. */
    public static boolean isAutoConsume(Schema<?> schema) {
        return schema instanceof AutoConsumeSchema;
    }

    /** Tells whether this is a key-value schema that stores the key as the message's key. */
    public static boolean isSeparatedKeyValue(SchemaInfo info) {
        return info.getType() == SchemaType.KEY_VALUE
                && KeyValueSchemaInfo.decodeKeyValueEncodingType(info) == KeyValueEncodingType.SEPARATED;
    }
}
