package io.github.v5adapters.flink.source;

import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;

/**
 * Keeps a subtask's watermark at that of the {@linkplain Watermarks whole source}. The task's thread calls it.
 *
 * <p>A subtask's watermark is the least of its splits' outputs, so this is one more output, which gets no records.
 */
final class WatermarkLimit {
    private static final String ID = "whole-source";

    private final ReaderOutput<?> subtask;
    private final SourceOutput<?> output;

    WatermarkLimit(ReaderOutput<?> subtask, FlinkOperator operator) {
        this.subtask = subtask;
        output = subtask.createOutputForSplit(ID);
        operator.keepFromIdling(ID);
    }

    void set(Events.Limit limit) {
        subtask.markActive();
        output.emitWatermark(new Watermark(limit.watermark()));
        if (limit.isIdle()) {
            output.markIdle();
            subtask.markIdle();
        }
    }

    /** Flink drops an idle subtask's final watermark, and the last windows with it. */
    void end() {
        subtask.markActive();
    }
}
