package io.github.v5adapters.benchmarks.tracker;

import java.lang.invoke.MethodHandle;
import java.util.function.Consumer;

/** The tracker inside Pulsar Functions: a queue under a monitor, with one lane and no bound. */
final class FunctionsTracker implements Contender {
    private static final Hidden TYPE = new Hidden("org.apache.pulsar.functions.source.StreamAckTracker");
    private static final MethodHandle TRACK = TYPE.method("track");
    private static final MethodHandle COMPLETE = TYPE.method("complete");
    private static final MethodHandle IN_FLIGHT = TYPE.method("inFlightCount");

    private final Object tracker;

    FunctionsTracker(Counter acks) throws ReflectiveOperationException {
        Consumer<Integer> ack = id -> acks.next();
        tracker = TYPE.create(ack);
    }

    @Override
    public Object track(Integer id) {
        try {
            return (Object) TRACK.invokeExact(tracker, (Object) id);
        } catch (Throwable t) {
            throw new IllegalStateException(t);
        }
    }

    @Override
    public void complete(Object receipt) {
        try {
            COMPLETE.invokeExact(tracker, receipt);
        } catch (Throwable t) {
            throw new IllegalStateException(t);
        }
    }

    @Override
    public long unacked() {
        try {
            return (int) IN_FLIGHT.invokeExact(tracker);
        } catch (Throwable t) {
            throw new IllegalStateException(t);
        }
    }
}
