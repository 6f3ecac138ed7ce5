package io.github.v5adapters.flink.source;

import org.apache.flink.api.connector.source.SourceEvent;

/** The readers of a source, by their indexes. Only a registered one may be told anything. */
interface Subtasks {
    int count();

    boolean isRegistered(int reader);

    void assign(int reader, SegmentSplit split);

    void tell(int reader, SourceEvent event);

    void signalEnd(int reader);
}
