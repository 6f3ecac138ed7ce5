package io.github.v5adapters.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;

class StreamSourcePropertiesTest {
    static final int SEGMENTS = 2;
    static final int ENTRIES = 12;

    private record Open(long segment, long entry, Delivery<byte[]> delivery) {}

    /** A step below {@code SEGMENTS * ENTRIES} delivers that position. A higher one finishes an open record. */
    @Property(tries = 300, seed = "20261225")
    void noAckCoversAnOpenRecordWhateverOrderPositionsArriveIn(
            @ForAll @Size(max = 60) List<@IntRange(max = 2 * SEGMENTS * ENTRIES) Integer> steps) throws Exception {
        FakeStream stream = new FakeStream();
        List<Open> open = new ArrayList<>();
        Map<Long, Long> highest = new HashMap<>();
        try (V5Source<byte[]> source = V5Source.stream(stream, Throwable::printStackTrace)
                .ackOnCheckpoint()
                .build()) {
            int checkpoint = 0;
            for (int i = 0; i < steps.size() || !open.isEmpty(); i++) {
                int step = i < steps.size() ? steps.get(i) : SEGMENTS * ENTRIES;
                if (step < SEGMENTS * ENTRIES) {
                    long segment = step % SEGMENTS;
                    long entry = step / SEGMENTS;
                    stream.deliver(segment, entry);
                    open.add(new Open(segment, entry, source.poll(Duration.ZERO)));
                    highest.merge(segment, entry, Math::max);
                } else if (!open.isEmpty()) {
                    open.remove(step % open.size()).delivery().complete();
                    int before = stream.acks.size();
                    source.snapshot(++checkpoint);
                    source.commit(checkpoint);
                    for (Map<Long, Long> ack : stream.acks.subList(before, stream.acks.size())) {
                        assertThat(open).noneMatch(record -> ack.getOrDefault(record.segment(), -1L) >= record.entry());
                    }
                }
            }
        }
        highest.forEach((segment, entry) -> assertThat(stream.covered(segment)).isEqualTo(entry));
    }
}
