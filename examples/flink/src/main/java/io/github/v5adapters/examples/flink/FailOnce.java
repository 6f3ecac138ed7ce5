package io.github.v5adapters.examples.flink;

import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.util.Collector;

/**
 * Fails its task at the worst moment. From a given number on, the first attempt of subtask 0 swallows its records, and
 * it throws when the next checkpoint's barrier arrives. The source has those records in its snapshot by then, and they
 * reach the output only if the source has not acknowledged them.
 *
 * <p>It turns the value {@code 17} into {@code 17/<attempt>}, so that the output shows the restart.
 */
final class FailOnce extends RichFlatMapFunction<Event, Event> implements CheckpointedFunction {
    private static final long serialVersionUID = 1;

    private final int from;
    private int swallowed;

    FailOnce(int from) {
        this.from = from;
    }

    @Override
    public void flatMap(Event event, Collector<Event> out) {
        TaskInfo task = getRuntimeContext().getTaskInfo();
        boolean doomed = task.getAttemptNumber() == 0 && task.getIndexOfThisSubtask() == 0;
        if (doomed && Integer.parseInt(event.value()) >= from) {
            swallowed++;
        } else {
            out.collect(new Event(event.key(), event.value() + "/" + task.getAttemptNumber()));
        }
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
        if (swallowed > 0) {
            System.out.printf(
                    "  a task fails before checkpoint %d commits, and takes %,d of its records with it%n",
                    context.getCheckpointId(), swallowed);
            throw new IllegalStateException("The planned failure");
        }
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {}
}
