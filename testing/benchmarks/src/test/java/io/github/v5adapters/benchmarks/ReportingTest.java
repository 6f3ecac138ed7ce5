package io.github.v5adapters.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ReportingTest {
    @Test
    void trialsTakeTurnsInAlternatingOrder() throws Exception {
        AtomicInteger turn = new AtomicInteger();
        Trial trial = () -> Map.of("turn", (double) turn.incrementAndGet());

        Rounds rounds = new Rounds().add("a", trial).add("b", trial).run(3);

        assertThat(rounds.get("a", "turn").values()).containsExactly(1.0, 4.0, 5.0);
        assertThat(rounds.get("b", "turn").values()).containsExactly(2.0, 3.0, 6.0);
    }

    @Test
    void ratioIsTakenWithinEachRoundAndJudgedInEach() {
        Samples ratio = new Samples(List.of(10.0, 40.0, 90.0, 8.0)).over(new Samples(List.of(10.0, 20.0, 30.0, 2.0)));
        ByteArrayOutputStream text = new ByteArrayOutputStream();

        new Report(new PrintStream(text, true, UTF_8)).figure("ratio", ratio, Goal.atLeast(2));

        assertThat(text.toString(UTF_8))
                .isEqualToNormalizingWhitespace("ratio 2.5 [1, 4] at least 2: met in 3 of 4 rounds");
    }

    @Test
    void unknownSuiteIsRefusedWithTheKnownOnes() {
        assertThat(Benchmarks.select("tracker")).extracting(Suite::name).containsExactly("tracker");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Benchmarks.select("tracker, other"))
                .withMessageContainingAll("'other'", "tracker");
    }
}
