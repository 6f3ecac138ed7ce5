package io.github.v5adapters.benchmarks.tracker;

import io.github.v5adapters.ack.Receipt;
import io.github.v5adapters.ack.StreamAckTracker;

/** {@link StreamAckTracker}, acking on the completing thread. */
final class OurTracker implements Contender {
    private final StreamAckTracker<Integer> tracker;

    /** With zero lanes, the tracker gets no lane function. Otherwise their number must be a power of two. */
    OurTracker(Counter acks, int maxInFlight, int lanes) {
        StreamAckTracker.Builder<Integer> builder = StreamAckTracker.<Integer>builder(id -> acks.next(), cause -> {
                    throw new IllegalStateException(cause);
                })
                .maxInFlight(maxInFlight);
        if (lanes > 0) {
            builder.lanes(id -> id & (lanes - 1));
        }
        tracker = builder.build();
    }

    @Override
    public Object track(Integer id) {
        return tracker.track(id);
    }

    @Override
    public void complete(Object receipt) {
        ((Receipt) receipt).complete();
    }

    @Override
    public long unacked() {
        return tracker.inFlight();
    }
}
