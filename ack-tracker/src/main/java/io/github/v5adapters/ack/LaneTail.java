package io.github.v5adapters.ack;

import org.jspecify.annotations.Nullable;

/** The part of a {@link Lane} that tracking writes: a superclass, so that padding can lie between it and the rest. */
abstract class LaneTail<K> {
    /** The blank entry that the next record fills, or null before the first. It needs the tracker's lock. */
    @Nullable
    Entry<K> tail;

    long pad1, pad2, pad3, pad4, pad5, pad6, pad7, pad8;
}
