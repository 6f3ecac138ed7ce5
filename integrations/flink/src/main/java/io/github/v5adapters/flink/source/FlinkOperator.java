package io.github.v5adapters.flink.source;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.metrics.groups.InternalSourceSplitMetricGroup;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.streaming.api.operators.SourceOperator;
import org.apache.flink.streaming.api.operators.source.SourceOutputWithWatermarks;
import org.apache.flink.streaming.api.operators.source.TimestampsAndWatermarks;

/**
 * What a reader needs of Flink's source operator, and Flink's API does not give it. The task's thread calls it.
 *
 * <p>It reads two private fields: the operator behind the reader's context, and that operator's {@code eventTimeLogic}.
 */
final class FlinkOperator {
    private final SourceOperator<?, ?> operator;

    FlinkOperator(SourceReaderContext context) {
        operator = read(context.getClass(), context, "this$0", SourceOperator.class);
    }

    /** Tells whether a completed checkpoint shows that every earlier record has been processed. */
    boolean takesAlignedCheckpoints() {
        var task = operator.getContainingTask();
        return task.getEnvironment().getJobType() == JobType.STREAMING
                && CheckpointingOptions.isCheckpointingEnabled(task.getJobConfiguration())
                && !CheckpointingOptions.isUnalignedCheckpointEnabled(task.getJobConfiguration());
    }

    /** Runs an action in the task's thread. */
    Future<?> every(long millis, Runnable action) {
        return operator.getProcessingTimeService().scheduleWithFixedDelay(now -> action.run(), millis, millis);
    }

    long watermarkOf(String split) {
        InternalSourceSplitMetricGroup metrics = operator.getSplitMetricGroup(split);
        return metrics == null ? Long.MIN_VALUE : metrics.getCurrentWatermark();
    }

    boolean isIdle(String split) {
        InternalSourceSplitMetricGroup metrics = operator.getSplitMetricGroup(split);
        return metrics != null && metrics.isIdle();
    }

    /** Stops the clock by which the job's idleness timeout measures an output. */
    void keepFromIdling(String split) {
        TimestampsAndWatermarks<?> logic =
                read(SourceOperator.class, operator, "eventTimeLogic", TimestampsAndWatermarks.class);
        logic.pauseOrResumeSplits(List.of(split), List.of());
    }

    /** Has a split's generator give the watermark of its last records, which it would otherwise do periodically. */
    static void flush(SourceOutput<?> output) {
        if (output instanceof SourceOutputWithWatermarks<?> timed) {
            timed.emitPeriodicWatermark();
        }
    }

    private static <F> F read(Class<?> owner, Object object, String name, Class<F> type) {
        try {
            Field field = owner.getDeclaredField(name);
            field.setAccessible(true);
            return type.cast(requireNonNull(field.get(object)));
        } catch (ReflectiveOperationException | ClassCastException e) {
            throw lacks(owner, name, e);
        }
    }

    static IllegalStateException lacks(Class<?> owner, String member, Exception cause) {
        return new IllegalStateException(
                "The source needs the private member '" + member + "' of " + owner.getName()
                        + ", and does not find it in Flink " + EnvironmentInformation.getVersion()
                        + ": use Flink 2.2 or 2.3, and give the source to fromSource as it is.",
                cause);
    }
}
