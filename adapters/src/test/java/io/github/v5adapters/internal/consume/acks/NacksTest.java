package io.github.v5adapters.internal.consume.acks;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.apache.pulsar.client.impl.BatchMessageIdImpl;
import org.apache.pulsar.client.impl.MessageIdImpl;

class NacksTest {
    static final int SIZE = 4;

    /** Each step names a message of one batch: below its size it is nacked, and above that acknowledged. */
    @Property(seed = "1", tries = 1_000)
    void aBatchHasFailedExactlyWhenAllThatIsLeftOfItWasNacked(
            @ForAll @Size(max = 10) List<@IntRange(max = 2 * SIZE - 1) Integer> steps) {
        BitSet unacknowledged = new BitSet();
        unacknowledged.set(0, SIZE);
        BitSet nacked = new BitSet();
        Nacks nacks = new Nacks();
        for (int step : steps) {
            int index = step % SIZE;
            var id = new BatchMessageIdImpl(1, 1, 0, index, SIZE, unacknowledged);
            if (step >= SIZE) {
                nacks.acknowledged(id);
                unacknowledged.clear(index);
            } else if (unacknowledged.get(index)) {
                nacks.nacked(id, 1);
                nacked.set(index);
            }
            boolean hasFailed =
                    !unacknowledged.isEmpty() && unacknowledged.stream().allMatch(nacked::get);
            assertThat(nacks.failed()).isEqualTo(hasFailed ? 1 : 0);
        }
    }

    @Example
    void afterARewindOnlyTheEntriesThatComeAgainCount() {
        var acknowledgedElsewhere = new MessageIdImpl(1, 2, 0);
        var failing = new MessageIdImpl(1, 4, 0);
        Nacks nacks = new Nacks();
        nacks.nacked(acknowledgedElsewhere, 1);
        nacks.nacked(failing, 1);

        nacks.allTakenBack();
        nacks.handedOut(failing);

        assertThat(nacks.failed()).isOne();
    }

    @Example
    void anEntryCountsByItsChunksAndOnlyWhileThisConsumerHasIt() {
        var id = new MessageIdImpl(1, 7, 0);
        Nacks nacks = new Nacks();
        nacks.nacked(id, 3);
        assertThat(nacks.failed()).isEqualTo(3);
        nacks.takenBack(id);
        assertThat(nacks.failed()).isZero();
        nacks.handedOut(id);
        assertThat(nacks.failed()).isEqualTo(3);
        nacks.acknowledgedThrough(new MessageIdImpl(1, 9, 0));
        assertThat(nacks.failed()).isZero();
    }
}
