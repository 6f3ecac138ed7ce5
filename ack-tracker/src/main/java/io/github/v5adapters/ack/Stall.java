package io.github.v5adapters.ack;

import java.time.Duration;

/**
 * A record that holds back the acks of its lane.
 *
 * @param id the id with which the record was tracked
 * @param age for how long it has held them back, at least
 * @param <K> the type of ids
 * @see StreamAckTracker#stall(Duration)
 */
public record Stall<K>(K id, Duration age) {}
