package io.github.v5adapters.benchmarks.tracker;

/** Something that turns outcomes into cumulative acks. One thread tracks, and the same or one other completes. */
public interface Contender {
    /** How often the peers that commit on a timer are asked to, in completed records. */
    int COMMIT_INTERVAL = 1_000;

    /** Tracks the next record, and returns its receipt. A contender that counts offsets may ignore the id. */
    Object track(Integer id);

    void complete(Object receipt);

    /** Returns the number of records that no ack covers yet. Nothing else may be running. */
    long unacked();

    /** The contenders. */
    enum Kind {
        OURS("StreamAckTracker"),
        FUNCTIONS("Pulsar Functions' tracker"),
        REACTOR("Reactor Kafka's CommittableBatch"),
        STORM("Storm's OffsetManager"),
        DISRUPTOR("Disruptor's multi-producer sequencer");

        private final String label;

        Kind(String label) {
            this.label = label;
        }

        public String label() {
            return label;
        }
    }
}
