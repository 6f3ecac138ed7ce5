package io.github.v5adapters.benchmarks;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs trials interleaved: each once a round, in an order that is reversed from round to round. A drift in the
 * machine's speed then hits all alike, and a ratio can be taken within each round.
 */
final class Rounds {
    private final Map<String, Trial> trials = new LinkedHashMap<>();
    private final Map<String, List<Map<String, Double>>> results = new LinkedHashMap<>();

    Rounds add(String name, Trial trial) {
        if (trials.putIfAbsent(name, trial) != null) {
            throw new IllegalArgumentException("There are two trials named '" + name + "'");
        }
        return this;
    }

    /** Runs rounds whose results are dropped, for trials that share this JVM and its JIT. */
    Rounds warmUp(int rounds) throws Exception {
        run(rounds);
        results.clear();
        return this;
    }

    Rounds run(int rounds) throws Exception {
        List<Map.Entry<String, Trial>> order = new ArrayList<>(trials.entrySet());
        for (int round = 0; round < rounds; round++) {
            for (Map.Entry<String, Trial> trial : order) {
                results.computeIfAbsent(trial.getKey(), name -> new ArrayList<>())
                        .add(trial.getValue().run());
            }
            Collections.reverse(order);
        }
        return this;
    }

    /** Returns what a trial measured for a metric, round by round. */
    Samples get(String trial, String metric) {
        List<Map<String, Double>> rounds = results.get(trial);
        if (rounds == null || !rounds.get(0).containsKey(metric)) {
            throw new IllegalArgumentException("No trial '" + trial + "' has measured '" + metric + "'");
        }
        return new Samples(rounds.stream().map(round -> round.get(metric)).toList());
    }
}
