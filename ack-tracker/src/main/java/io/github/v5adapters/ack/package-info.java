/**
 * Turns records that finish in any order into cumulative acks that cover only finished records. Start at {@link
 * io.github.v5adapters.ack.StreamAckTracker}.
 */
@NullMarked
package io.github.v5adapters.ack;

import org.jspecify.annotations.NullMarked;
