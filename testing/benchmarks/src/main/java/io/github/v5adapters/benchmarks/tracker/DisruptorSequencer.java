package io.github.v5adapters.benchmarks.tracker;

import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.MultiProducerSequencer;
import com.lmax.disruptor.Sequence;

/**
 * Disruptor's sequencer as a limit: claiming a slot tracks, publishing it completes, and the highest published slot is
 * the prefix. It keeps no ids or lanes, allocates nothing, and leaves it to one thread to find the prefix.
 */
final class DisruptorSequencer implements Contender {
    private final MultiProducerSequencer sequencer;
    private final Sequence acked = new Sequence();
    private final Counter acks;

    /** Reused receipts, one for each slot of the ring. */
    private final long[][] receipts;

    DisruptorSequencer(Counter acks, int maxInFlight) {
        this.acks = acks;
        int size = Integer.highestOneBit(maxInFlight) * 2;
        sequencer = new MultiProducerSequencer(size, new BusySpinWaitStrategy());
        sequencer.addGatingSequences(acked);
        receipts = new long[size][1];
    }

    @Override
    public Object track(Integer id) {
        long sequence = sequencer.next();
        long[] receipt = receipts[(int) sequence & (receipts.length - 1)];
        receipt[0] = sequence;
        return receipt;
    }

    @Override
    public void complete(Object receipt) {
        long sequence = ((long[]) receipt)[0];
        sequencer.publish(sequence);
        if (sequence == acked.get() + 1) {
            // An unclaimed slot reads as unpublished, so the scan needs no look at the tracking side's cursor.
            acked.set(sequencer.getHighestPublishedSequence(sequence, Long.MAX_VALUE));
            acks.next();
        }
    }

    @Override
    public long unacked() {
        return sequencer.getCursor() - acked.get();
    }
}
