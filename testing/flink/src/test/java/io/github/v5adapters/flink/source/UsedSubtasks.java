package io.github.v5adapters.flink.source;

import java.io.Serial;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.functions.RichMapFunction;

/** Passes numbers on, and tells a test which subtasks had them. */
final class UsedSubtasks extends RichMapFunction<Integer, Integer> {
    @Serial
    private static final long serialVersionUID = 1;

    private static final Map<UUID, Map<Integer, Integer>> HIGHEST = new ConcurrentHashMap<>();

    private final UUID id = UUID.randomUUID();

    /** Returns the subtasks that had a number from this one on. */
    List<Integer> since(int number) {
        return highest().entrySet().stream()
                .filter(one -> one.getValue() >= number)
                .map(Map.Entry::getKey)
                .toList();
    }

    @Override
    public Integer map(Integer number) {
        highest().merge(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(), number, Math::max);
        return number;
    }

    private Map<Integer, Integer> highest() {
        return HIGHEST.computeIfAbsent(id, first -> new ConcurrentHashMap<>());
    }
}
