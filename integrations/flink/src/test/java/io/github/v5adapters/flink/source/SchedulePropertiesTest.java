package io.github.v5adapters.flink.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.IntSummaryStatistics;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Random splits, merges, checkpoints, failures and rescales. {@link SimulatedJob} checks order and watermarks at each step. */
class SchedulePropertiesTest {
    @Property(tries = 1_500, seed = "16")
    void everyMessageIsReadOnceAndTheLoadEvensOut(@ForAll long seed, @ForAll Schedule.Handover handover) {
        SimulatedJob job = new SimulatedJob(new Random(seed), handover);
        for (int step = 0; step < 200; step++) {
            job.step();
        }
        job.settle();

        assertThat(job.emitted()).containsExactlyInAnyOrderElementsOf(job.published());
        IntSummaryStatistics loads = job.loads().summaryStatistics();
        assertThat(loads.getSum()).isEqualTo(job.active().size());
        if (handover == Schedule.Handover.NEVER) {
            assertThat((long) loads.getMax()).isEqualTo(loads.getSum());
        } else if (handover == Schedule.Handover.AT_CHECKPOINTS) {
            assertThat(loads.getMax() - loads.getMin()).isLessThanOrEqualTo(1);
        }
        if (job.hasChanged()) {
            assertThat(job.watermarks()).as("though most segments are quiet").containsOnly((long)
                    job.published().size());
        }
    }
}
