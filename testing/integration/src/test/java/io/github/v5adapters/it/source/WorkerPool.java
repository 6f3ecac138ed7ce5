package io.github.v5adapters.it.source;

import io.github.v5adapters.it.Numbers;
import io.github.v5adapters.source.Delivery;
import io.github.v5adapters.source.V5Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** Polls sources, each on a thread of its own, finishes their records out of order, and notes what came. */
final class WorkerPool implements AutoCloseable {
    private static final int WINDOW = 200;

    private final List<FutureTask<Void>> loops = new ArrayList<>();
    private final Set<Integer> seen = new HashSet<>();
    private final Map<String, Integer> lastOfKey = new HashMap<>();
    private final List<Integer> outOfOrder = new ArrayList<>();
    private final Map<V5Source<Integer>, Integer> counts = new HashMap<>();
    private volatile boolean stopping;

    void add(V5Source<Integer> source) {
        Random random = new Random(loops.size());
        FutureTask<Void> loop = new FutureTask<>(() -> {
            try (source) {
                while (!stopping) {
                    finishWindow(source, random);
                }
            }
            return null;
        });
        loops.add(loop);
        new Thread(loop).start();
    }

    synchronized int distinct() {
        return seen.size();
    }

    /** Returns the numbers whose first delivery came after that of a higher number of the same key. */
    synchronized List<Integer> outOfOrder() {
        return List.copyOf(outOfOrder);
    }

    synchronized int sourcesServed() {
        return counts.size();
    }

    @Override
    public void close() throws ExecutionException {
        stopping = true;
        try {
            for (FutureTask<Void> loop : loops) {
                loop.get();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void finishWindow(V5Source<Integer> source, Random random) throws Exception {
        List<Delivery<Integer>> window = new ArrayList<>();
        Delivery<Integer> delivery;
        while (window.size() < WINDOW && (delivery = source.poll(Duration.ofMillis(50))) != null) {
            note(source, Sources.value(delivery));
            window.add(delivery);
        }
        Collections.shuffle(window, random);
        window.forEach(Delivery::complete);
    }

    private synchronized void note(V5Source<Integer> source, int number) {
        counts.merge(source, 1, Integer::sum);
        if (seen.add(number) && lastOfKey.merge(Numbers.keyOf(number), number, Math::max) != number) {
            outOfOrder.add(number);
        }
    }
}
