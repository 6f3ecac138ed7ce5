package io.github.v5adapters.internal.simulation;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Virtual time, the network's delays, and the story of a run. */
public final class Clock {
    /** A history that never settles would otherwise repeat itself for a virtual hour. */
    private static final int MAX_LINES = 3_000;

    private record Task(long at, long number, Runnable action) {}

    private final Queue<Task> tasks =
            new PriorityQueue<>(Comparator.comparingLong(Task::at).thenComparingLong(Task::number));
    private final long seed;
    private SplittableRandom random;
    private final @Nullable List<String> story;
    private long now;
    private long numbers;

    /** Tells no story unless it has a list for that. */
    Clock(long seed, @Nullable List<String> story) {
        random = new SplittableRandom(seed);
        this.seed = seed;
        this.story = story;
    }

    public long now() {
        return now;
    }

    /** Makes the delays from here on depend on one step alone, so that a history can shrink around it. */
    void reseed(int pick) {
        random = new SplittableRandom(seed * 100 + pick);
    }

    int draw(int bound) {
        return random.nextInt(bound);
    }

    public void after(long millis, Runnable action) {
        tasks.add(new Task(now + millis, numbers++, action));
    }

    void pass(long millis) {
        long end = now + millis;
        while (!tasks.isEmpty() && tasks.element().at <= end) {
            Task task = tasks.remove();
            now = task.at;
            task.action.run();
        }
        now = end;
    }

    /** Adds a line to the story, with a space between its parts. */
    public void tell(Object... parts) {
        if (story != null && story.size() < MAX_LINES) {
            story.add(String.format(
                    Locale.ROOT,
                    "%9.3f s  %s",
                    now / 1000.0,
                    Stream.of(parts).map(String::valueOf).collect(Collectors.joining(" "))));
        }
    }

    /** Returns one direction of a connection, which delays its messages and keeps their order. */
    public Executor wire() {
        long[] last = {0};
        return message -> {
            last[0] = Math.max(last[0], now + 1 + draw(20));
            after(last[0] - now, message);
        };
    }
}
