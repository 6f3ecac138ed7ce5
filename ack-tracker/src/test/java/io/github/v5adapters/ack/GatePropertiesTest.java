package io.github.v5adapters.ack;

import static io.github.v5adapters.ack.Steps.plainStep;
import static io.github.v5adapters.ack.Steps.step;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.state.ActionChain;

/** The gate behind a tracker, with commits that come in any order, many times or never. */
class GatePropertiesTest {

    @Property(seed = "10")
    void acksStandExactlyAtTheHighestCommittedSnapshot(@ForAll("roomy") ActionChain<Job> history) {
        history.withInvariant(job -> assertThat(job.acked).isEqualTo(job.allowed()))
                .run();
    }

    @Property(seed = "11")
    void noAckPassesTheHighestCommittedSnapshotWhenSnapshotsFold(@ForAll("tight") ActionChain<Job> history) {
        history.withInvariant(job -> job.acked.forEach((lane, index) ->
                        assertThat(index).isLessThanOrEqualTo(job.allowed().getOrDefault(lane, -1))))
                .run();
    }

    @Property(seed = "12")
    void earlierCommitsDoNotChangeTheEndPosition(@ForAll("tight") ActionChain<Job> history) {
        Job job = history.run();
        job.snapshot();
        job.commit(0);
        assertThat(job.acked).isEqualTo(job.rig.model.prefixEnds());
        assertThat(job.steppedBack).isFalse();
    }

    @Provide
    Arbitrary<ActionChain<Job>> roomy() {
        return jobs(CheckpointGate.MAX_OPEN_CHECKPOINTS);
    }

    @Provide
    Arbitrary<ActionChain<Job>> tight() {
        return jobs(2);
    }

    private static Arbitrary<ActionChain<Job>> jobs(int maxOpen) {
        return Steps.chains(
                options -> new Job(options, maxOpen),
                chain -> chain.withAction(6, step("track", (job, n) -> job.rig.track(n)))
                        .withAction(4, step("complete", (job, n) -> job.rig.pick(n, job.rig::complete)))
                        .withAction(2, step("completeThrough", (job, n) -> job.rig.pick(n, job.rig::completeThrough)))
                        .withAction(4, plainStep("snapshot", Job::snapshot))
                        .withAction(2, step("commit", Job::commit)));
    }

    /** A tracker, a gate, and a list of where the model stood at each snapshot. */
    static final class Job {
        final Rig rig;
        final Map<Integer, Integer> acked = new TreeMap<>();
        boolean steppedBack;

        private final CheckpointGate<Id> gate;
        private final List<Map<Integer, Integer>> snapshots = new ArrayList<>();
        private int highestCommit = -1;

        Job(Rig.Options options, int maxOpen) {
            gate = new CheckpointGate<>(this::ack, Id::lane, maxOpen);
            rig = new Rig(options, gate);
        }

        void snapshot() {
            rig.runTasks();
            gate.snapshot(snapshots.size());
            snapshots.add(rig.model.prefixEnds());
        }

        /** Commits the checkpoint that is this many back from the newest. */
        void commit(int back) {
            int checkpoint = snapshots.size() - 1 - back;
            highestCommit = Math.max(highestCommit, checkpoint);
            gate.commit(checkpoint);
        }

        Map<Integer, Integer> allowed() {
            return highestCommit < 0 ? Map.of() : snapshots.get(highestCommit);
        }

        private void ack(Id id) {
            steppedBack |= id.index() <= acked.getOrDefault(id.lane(), -1);
            acked.put(id.lane(), id.index());
        }
    }
}
