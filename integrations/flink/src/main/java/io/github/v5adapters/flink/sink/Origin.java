package io.github.v5adapters.flink.sink;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/**
 * Where a writer starts from.
 *
 * @param place names the job and the operator
 * @param checkpoint the restored one, or 0
 */
record Origin(String place, int subtask, int parallelism, long checkpoint, List<WriterState> restored) {
    static Origin of(WriterInitContext context, Collection<WriterState> restored) {
        return new Origin(
                context.getJobInfo().getJobId() + "/"
                        + context.metricGroup().getAllVariables().get("<operator_id>"),
                context.getTaskInfo().getIndexOfThisSubtask(),
                context.getTaskInfo().getNumberOfParallelSubtasks(),
                context.getRestoredCheckpointId().orElse(0),
                List.copyOf(restored));
    }

    /** Returns the owners whose work this writer takes over. Without state, that is the one of its earlier attempts. */
    List<UUID> owners() {
        return restored.isEmpty()
                ? List.of(UUID.nameUUIDFromBytes((place + "/" + subtask + "/" + checkpoint).getBytes(UTF_8)))
                : restored.stream().map(WriterState::owner).toList();
    }
}
