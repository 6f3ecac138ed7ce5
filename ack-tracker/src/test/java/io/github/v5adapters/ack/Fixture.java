package io.github.v5adapters.ack;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** A builder for trackers of ids such as "a1", whose letter is the lane, and a log of their callbacks. */
abstract class Fixture {
    final List<String> acks = new CopyOnWriteArrayList<>();
    final List<Throwable> fatals = new CopyOnWriteArrayList<>();
    volatile Consumer<String> duringAck = id -> {};
    volatile Runnable duringFatal = () -> {};

    final StreamAckTracker.Builder<String> builder = StreamAckTracker.<String>builder(
                    id -> {
                        duringAck.accept(id);
                        acks.add(id);
                    },
                    cause -> {
                        fatals.add(cause);
                        duringFatal.run();
                    })
            .lanes(id -> id.charAt(0));
}
