package io.github.v5adapters.flink.internal;

import org.apache.flink.util.function.SerializableSupplier;
import org.apache.pulsar.client.api.Schema;

/** The schemas of plain bytes. They are no lambdas, whose serial form the jar for SQL would break by renaming Pulsar's classes. */
public enum Bytes implements SerializableSupplier<Schema<byte[]>> {
    AS_THEY_ARE,
    /** A producer checks them against its topic's schema. */
    VALIDATED;

    @Override
    public Schema<byte[]> get() {
        return this == VALIDATED ? Schema.AUTO_PRODUCE_BYTES() : Schema.BYTES;
    }
}
