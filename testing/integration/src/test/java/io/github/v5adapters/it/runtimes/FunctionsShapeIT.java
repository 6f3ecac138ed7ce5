package io.github.v5adapters.it.runtimes;

import static io.github.v5adapters.it.Numbers.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.v5adapters.it.Numbers;
import io.github.v5adapters.testing.broker.BrokerExtension;
import io.github.v5adapters.testing.broker.Pulsar;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.pulsar.common.functions.FunctionConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(BrokerExtension.class)
class FunctionsShapeIT {
    private static final int RECORDS = 5_000;
    private static final int POISON = 2_500;

    private final RuntimeException failure = new RuntimeException("expected by the test");
    private final AtomicInteger poisonDeliveries = new AtomicInteger();
    private final Pulsar pulsar;
    private final Numbers input;
    private final Numbers output;

    FunctionsShapeIT(Pulsar pulsar) throws Exception {
        this.pulsar = pulsar;
        input = Numbers.create(pulsar, 4);
        output = Numbers.create(pulsar, 2);
    }

    private FunctionInstance start(boolean keyOrdered) throws Exception {
        FunctionConfig config = FunctionConfig.builder()
                .inputs(List.of(input.topic()))
                .output(output.topic())
                .subName(Numbers.SUBSCRIPTION)
                .retainKeyOrdering(keyOrdered)
                .parallelism(2)
                .build();
        UnaryOperator<Integer> failingOnce = n -> {
            if (n == POISON && poisonDeliveries.incrementAndGet() == 1) {
                throw failure;
            }
            return n;
        };
        return new FunctionInstance(pulsar.v5(), config, failingOnce);
    }

    @Test
    void aSharedFunctionGetsAFailedRecordAgainAndKeepsRunning() throws Exception {
        try (FunctionInstance first = start(false);
                FunctionInstance second = start(false)) {
            input.publish(0, RECORDS);

            assertThat(Results.distinct(output, RECORDS)).contains(POISON);
            input.awaitNoBacklog();
            assertThat(poisonDeliveries).hasValueGreaterThan(1);
            assertThat(List.of(first.fatal, second.fatal)).noneMatch(fatal -> fatal.isDone());
        }
    }

    @Test
    void aFailedOrderedRecordIsFatalAndComesAgainAfterTheRestart() throws Exception {
        try (FunctionInstance first = start(true);
                FunctionInstance second = start(true)) {
            input.publish(0, RECORDS);
            await().atMost(PATIENCE).until(() -> first.fatal.isDone() || second.fatal.isDone());
            FunctionInstance failed = first.fatal.isDone() ? first : second;
            assertThat(failed.fatal.get()).isSameAs(failure);
            assertThat(failed.ended.get()).hasCause(failure);

            try (FunctionInstance restarted = start(true)) {
                Results.assertInKeyOrder(Results.distinct(output, RECORDS));
                input.awaitNoBacklog();
                assertThat(poisonDeliveries).hasValueGreaterThan(1);
            }
        }
    }
}
