package io.github.v5adapters.producer;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.v5.MessageId;

class SendLedgerTest {
    private final Exception failure = new PulsarClientException.TimeoutException("late");

    /** Each step sends, ends an open send well or badly, flushes, or starts a barrier. */
    @Property(tries = 300, seed = "1")
    @SuppressWarnings("deprecation") // the stats are deprecated, and still part of the interface
    void barrierEndsWithTheEarlierSendsAndFailsForExactlyItsOwn(
            @ForAll @Size(max = 60) List<@IntRange(max = 599) Integer> steps) {
        record Barrier(CompletableFuture<Void> future, int from, int to) {}
        SendLedger ledger = new SendLedger(Runnable::run, () -> {});
        List<CompletableFuture<MessageId>> open = new ArrayList<>();
        List<CompletableFuture<?>> sends = new ArrayList<>();
        List<Barrier> barriers = new ArrayList<>();
        List<Barrier> flushes = new ArrayList<>();
        for (int step : steps) {
            int kind = step % 6;
            if (kind < 2) {
                open.add(new CompletableFuture<>());
                sends.add(ledger.track(open.get(open.size() - 1), 1, null));
            } else if (kind == 2) {
                flushes.add(new Barrier(ledger.flush(), 0, sends.size()));
            } else if (kind == 3) {
                int from = barriers.isEmpty() ? 0 : barriers.get(barriers.size() - 1).to;
                barriers.add(new Barrier(ledger.barrier(), from, sends.size()));
            } else if (!open.isEmpty()) {
                CompletableFuture<MessageId> source = open.remove(step / 6 % open.size());
                assertThat(kind == 4 ? source.complete(MessageId.earliest()) : source.completeExceptionally(failure))
                        .isTrue();
            }

            for (Barrier flush : flushes) {
                assertThat(flush.future.isDone()).isEqualTo(allDone(sends.subList(0, flush.to)));
            }
            for (Barrier barrier : barriers) {
                boolean due = allDone(sends.subList(0, barrier.to));
                boolean failed = sends.subList(barrier.from, barrier.to).stream()
                        .anyMatch(CompletableFuture::isCompletedExceptionally);
                assertThat(barrier.future.isDone()).isEqualTo(due);
                assertThat(barrier.future.isCompletedExceptionally()).isEqualTo(due && failed);
            }
            assertThat(ledger.stats().getPendingQueueSize()).isEqualTo(open.size());
        }
    }

    private static boolean allDone(List<CompletableFuture<?>> futures) {
        return futures.stream().allMatch(CompletableFuture::isDone);
    }

    @Example
    void failureCallbackNeverRunsInsideTheCallThatReportsIt() {
        Queue<Runnable> failureThread = new ArrayDeque<>();
        SendLedger ledger = new SendLedger(failureThread::add, () -> {});
        CompletableFuture<MessageId> source = new CompletableFuture<>();
        var seen = ledger.track(source, 1, null).handle((id, thrown) -> thrown);

        source.completeExceptionally(failure);
        assertThat(seen).isNotDone();
        failureThread.remove().run();
        assertThat(seen).isCompletedWithValue(failure);
    }

    @Example
    void barrierGoesByTheSendAndNotByWhatItsCallerDidToTheFuture() {
        SendLedger ledger = new SendLedger(Runnable::run, () -> {});
        CompletableFuture<MessageId> source = new CompletableFuture<>();
        ledger.track(source, 1, null).complete(null);
        CompletableFuture<Void> barrier = ledger.barrier();

        assertThat(barrier).isNotDone();
        source.completeExceptionally(failure);
        assertThat(barrier).isCompletedExceptionally();
    }

    @Example
    void cancelledBarrierLeavesItsFailureToTheNext() {
        SendLedger ledger = new SendLedger(Runnable::run, () -> {});
        CompletableFuture<MessageId> source = new CompletableFuture<>();
        var send = ledger.track(source, 1, null);
        ledger.barrier().cancel(false);
        source.completeExceptionally(failure);

        assertThat(send).isCompletedExceptionally();
        assertThat(ledger.barrier()).isCompletedExceptionally();
        assertThat(ledger.barrier()).isCompleted();
    }

    @Example
    void flushFailsOnceIfTheLastSendFailed() {
        SendLedger ledger = new SendLedger(Runnable::run, () -> {});
        CompletableFuture<MessageId> source = new CompletableFuture<>();
        var send = ledger.track(source, 1, null);
        source.completeExceptionally(failure);

        assertThat(send).isCompletedExceptionally();
        assertThat(ledger.flush()).isCompletedExceptionally();
        assertThat(ledger.flush()).isCompleted();
    }
}
