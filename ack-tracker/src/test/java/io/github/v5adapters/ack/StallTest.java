package io.github.v5adapters.ack;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class StallTest extends Fixture {
    private static final Duration DENSE = ofNanos(100);

    // It wraps around during each test, as System.nanoTime may.
    private long nanos = Long.MAX_VALUE - 1_000;
    private int clockReads;
    private final List<Receipt> receipts = new ArrayList<>();
    private final StreamAckTracker<String> tracker = builder.clock(() -> {
                clockReads++;
                return nanos;
            })
            .ackExecutor(task -> {})
            .build();

    @Test
    void oldestUnfinishedRecordIsReportedOnceItIsOldEnough() {
        track(1, "a", ofSeconds(1));
        track(1, "b", ofSeconds(1));
        track(1, "a", ofSeconds(1));
        pass(ofSeconds(5));

        assertThat(tracker.stall(ofSeconds(8))).isEmpty();
        assertThat(tracker.stall(ofSeconds(7))).contains(new Stall<>("a0", ofSeconds(7)));
        receipts.get(0).complete();
        assertThat(tracker.stall(ZERO)).contains(new Stall<>("b1", ofSeconds(6)));
        receipts.get(1).complete();
        assertThat(tracker.stall(ZERO)).contains(new Stall<>("a2", ofSeconds(5)));
        receipts.get(2).complete();
        assertThat(tracker.stall(ZERO)).isEmpty();
    }

    @Test
    void failedRecordIsReportedUntilClose() {
        track(1, "a", ofSeconds(1));
        receipts.get(0).fail(new Exception());
        assertThat(tracker.stall(ZERO)).contains(new Stall<>("a0", ZERO));

        tracker.close();
        assertThat(tracker.stall(ZERO)).isEmpty();
    }

    @Test
    void realClockIsTheDefault() {
        StreamAckTracker<String> real =
                StreamAckTracker.<String>builder(acks::add, fatals::add).build();
        long start = System.nanoTime();
        real.track("a1");

        Duration age = real.stall(ZERO).orElseThrow().age();

        assertThat(age).isBetween(ZERO, ofNanos(System.nanoTime() - start));
    }

    @Test
    void streamOfOneRecordPerMicrosecondHasExactAges() {
        track(10 * Stamps.RUN, "a", ofNanos(1_000));

        for (int i = 0; i < receipts.size(); i++) {
            assertThat(tracker.stall(ZERO)).contains(new Stall<>("a" + i, ofNanos(1_000L * (receipts.size() - 1 - i))));
            receipts.get(i).complete();
        }
    }

    @Test
    void burstReadsTheClockOncePerRun() {
        track(Stamps.RUN, "a", DENSE);
        clockReads = 0;

        track(10 * Stamps.RUN, "a", DENSE);

        assertThat(clockReads).isEqualTo(10);
    }

    @Test
    void ageInABurstCountsFromTheNextReading() {
        track(3 * Stamps.RUN, "a", DENSE);
        receipts.get(Stamps.RUN + 4).completeThrough();
        pass(ofSeconds(9));

        assertThat(tracker.stall(ZERO))
                .contains(new Stall<>("a" + (Stamps.RUN + 5), ofSeconds(9).plus(DENSE.multipliedBy(Stamps.RUN))));
    }

    @Test
    void recordAfterABurstDoesNotInheritItsAge() {
        track(2 * Stamps.RUN, "a", DENSE);
        receipts.get(receipts.size() - 1).completeThrough();
        track(1, "b", Duration.ofHours(1));

        assertThat(tracker.stall(ZERO).map(Stall::age)).contains(ZERO);
        pass(ofSeconds(3));
        assertThat(tracker.stall(ZERO).map(Stall::age)).contains(ofSeconds(3));
    }

    @Test
    void clockThatStandsStillDoesNotBlurTheOrder() {
        track(3 * Stamps.RUN, "a", ZERO);

        for (int i = 0; i < receipts.size(); i++) {
            assertThat(tracker.stall(ZERO)).contains(new Stall<>("a" + i, ZERO));
            receipts.get(i).completeThrough();
        }
    }

    /** Tracks records, each after a gap. Their ids are the lane and the index of their receipt. */
    private void track(int records, String lane, Duration gap) {
        for (int i = 0; i < records; i++) {
            pass(gap);
            receipts.add(tracker.track(lane + receipts.size()));
        }
    }

    private void pass(Duration time) {
        nanos += time.toNanos();
    }
}
