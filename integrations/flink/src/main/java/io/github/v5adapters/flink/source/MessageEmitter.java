package io.github.v5adapters.flink.source;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.apache.flink.streaming.runtime.tasks.ExceptionInChainedOperatorException;
import org.apache.flink.util.Collector;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.jspecify.annotations.Nullable;

/** Deserializes messages, and counts them. The task's thread calls it. */
final class MessageEmitter<V, T> implements Collector<T> {
    private final MessageDeserializer<V, T> deserializer;
    private final Counter records;
    private final Counter bytes;
    private final Counter errors;
    private @Nullable SourceOutput<T> output;
    private long timestamp;
    private long messages;
    private long entries;
    private volatile double messagesPerEntry = 1;

    MessageEmitter(MessageDeserializer<V, T> deserializer, SourceReaderMetricGroup metrics) {
        this.deserializer = deserializer;
        records = metrics.getIOMetricGroup().getNumRecordsInCounter();
        bytes = metrics.getIOMetricGroup().getNumBytesInCounter();
        errors = metrics.getNumRecordsInErrorsCounter();
    }

    void emit(Message<V> message, SourceOutput<T> output) throws IOException {
        this.output = output;
        timestamp = message.getEventTime() > 0 ? message.getEventTime() : message.getPublishTime();
        records.inc();
        bytes.inc(message.size());
        MessageIdAdv id = (MessageIdAdv) message.getMessageId();
        if (id.getBatchIndex() <= 0) {
            entries++;
            messages += Math.max(1, id.getBatchSize());
            messagesPerEntry = (double) messages / entries;
        }
        try {
            deserializer.deserialize(message, this);
        } catch (ExceptionInChainedOperatorException e) {
            throw e;
        } catch (IOException | RuntimeException e) {
            errors.inc();
            throw new IOException("Cannot deserialize message " + id + " of '" + message.getTopicName() + "'", e);
        }
    }

    /** Estimates the messages in some entries, by the size of the batches so far. Any thread may call it. */
    long messagesIn(long unread) {
        return Math.round(unread * messagesPerEntry);
    }

    @Override
    public void collect(T record) {
        requireNonNull(output).collect(record, timestamp);
    }

    @Override
    public void close() {}
}
