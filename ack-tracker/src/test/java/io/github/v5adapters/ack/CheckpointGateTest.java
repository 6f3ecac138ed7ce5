package io.github.v5adapters.ack;

import static io.github.v5adapters.ack.CheckpointGate.MAX_OPEN_CHECKPOINTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class CheckpointGateTest {
    private final List<String> acks = new CopyOnWriteArrayList<>();
    private Consumer<String> ack = acks::add;
    private final CheckpointGate<String> gate = new CheckpointGate<>(id -> ack.accept(id), id -> id.charAt(0));

    @Test
    void commitCoversAbortedCheckpointsWithOneAckPerLane() {
        checkpoint(1, "a1", "b1", "a2");
        checkpoint(2, "a3");
        gate.accept("b2");

        gate.commit(2);

        assertThat(acks).containsExactly("a3", "b1");
    }

    @Test
    void idsThatAreTheirOwnLanesAreEachAcked() {
        CheckpointGate<String> individual = new CheckpointGate<>(acks::add, id -> id);
        List.of("a2", "a1", "a3").forEach(individual);
        individual.snapshot(Long.MIN_VALUE);

        individual.commit(Long.MIN_VALUE);

        assertThat(acks).containsExactly("a2", "a1", "a3");
    }

    @Test
    void repeatedOrLateSnapshotFreezesNothingMore() {
        checkpoint(5, "a1");
        checkpoint(5, "a2");
        checkpoint(4, "a3");

        gate.commit(5);
        assertThat(acks).containsExactly("a1");

        checkpoint(6);
        gate.commit(6);
        assertThat(acks).containsExactly("a1", "a3");
    }

    @Test
    void commitDoesNotCoverASnapshotTakenAfterIt() {
        gate.commit(9);
        checkpoint(1, "a1");

        assertThat(acks).isEmpty();
    }

    @Test
    void snapshotsUpToTheBoundStayApartAndEmptyOnesDoNotCount() {
        for (int n = 1; n <= MAX_OPEN_CHECKPOINTS; n++) {
            checkpoint(n, "a" + n);
        }
        checkpoint(MAX_OPEN_CHECKPOINTS + 1);

        gate.commit(1);

        assertThat(acks).containsExactly("a1");
    }

    @Test
    void snapshotPastTheBoundOnlyDelaysTheOldest() {
        gate.accept("b1");
        for (int n = 1; n <= MAX_OPEN_CHECKPOINTS + 1; n++) {
            checkpoint(n, "a" + n);
        }

        gate.commit(1);
        assertThat(acks).isEmpty();

        gate.commit(2);
        assertThat(acks).containsExactly("b1", "a2");
    }

    @Test
    void ackThatThrowsIsTriedAgainByTheNextCommit() {
        checkpoint(1, "a1", "b1");
        RuntimeException cause = new RuntimeException();
        ack = id -> {
            throw cause;
        };
        assertThatThrownBy(() -> gate.commit(1)).isSameAs(cause);

        ack = acks::add;
        gate.commit(1);

        assertThat(acks).containsExactlyInAnyOrder("a1", "b1");
    }

    @Test
    void ackThatThrowsDoesNotDisplaceALaterCommittedId() {
        checkpoint(1, "a1");
        checkpoint(2, "a2");
        ack = id -> {
            gate.commit(2);
            throw new IllegalStateException();
        };
        assertThatThrownBy(() -> gate.commit(1)).isInstanceOf(IllegalStateException.class);

        ack = acks::add;
        gate.commit(1);

        assertThat(acks).containsExactly("a2");
    }

    @Test
    void slowAckBlocksNoOtherCallAndIsNotOvertaken() throws Exception {
        CompletableFuture<Void> release = new CompletableFuture<>();
        ack = id -> {
            release.join();
            acks.add(id);
        };
        checkpoint(1, "a1");
        Background<?> first = Background.run(() -> gate.commit(1)).blocked();

        checkpoint(2, "a2");
        gate.commit(2);
        release.complete(null);
        first.result();

        assertThat(acks).containsExactly("a1", "a2");
    }

    private void checkpoint(long checkpointId, String... ids) {
        List.of(ids).forEach(gate);
        gate.snapshot(checkpointId);
    }
}
