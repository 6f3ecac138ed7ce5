package io.github.v5adapters.source;

import java.time.Duration;

/** What a {@link V5Source.Builder} has collected. */
record SourceOptions(int maxInFlight, boolean ackOnCheckpoint, Duration stallWarning) {}
