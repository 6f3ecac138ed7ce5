package io.github.v5adapters.producer;

/** What V5 cannot carry, each with its reason and the way out. */
final class Refusals {
    private Refusals() {}

    static UnsupportedOperationException keyBytes() {
        return new UnsupportedOperationException("keyBytes is not supported: V5 has only text keys, so consumers would "
                + "get other bytes. Use key(String), with an encoding that your consumers know.");
    }

    static UnsupportedOperationException orderingKey() {
        return new UnsupportedOperationException("orderingKey is not supported: V5 routes and orders by the key alone. "
                + "Use key(String) for what must stay in order, and a property for the other key.");
    }

    static UnsupportedOperationException separatedKeyValue() {
        return new UnsupportedOperationException("A KeyValue schema with SEPARATED encoding is not supported: V5 would "
                + "spread one key over all segments. Use KeyValueEncodingType.INLINE, and set key(String).");
    }

    static UnsupportedOperationException externalSchema() {
        return new UnsupportedOperationException("A schema from an external registry is not supported: V5 would drop "
                + "the schema id of each message. Use a schema of Pulsar's registry, or a persistent:// topic with "
                + "the v4 client.");
    }

    static UnsupportedOperationException secondSchemaWhenExclusive(String topic) {
        return new UnsupportedOperationException("newMessage(Schema) with another schema is not supported on '" + topic
                + "' with exclusive access: V5 needs a producer for each schema. Use one schema, or shared access.");
    }
}
