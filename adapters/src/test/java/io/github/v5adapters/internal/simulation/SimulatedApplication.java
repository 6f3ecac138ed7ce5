package io.github.v5adapters.internal.simulation;

import static java.util.Objects.requireNonNull;

import io.github.v5adapters.internal.consume.acks.HandOutLog;
import io.github.v5adapters.internal.simulation.SimulatedSegment.Delivery;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.jspecify.annotations.Nullable;

/** Takes a consumer's messages and finishes them, in any order or with cumulative acks. It routes those as {@code Acks} does. */
final class SimulatedApplication {
    final HandOutLog handedOut = new HandOutLog(HandOutLog.MAX_RUNS);
    private final Simulation world;
    private final SimulatedConsumer consumer;
    private final boolean acksCumulatively;
    private final List<Delivery> inHand = new ArrayList<>();
    private long turn;
    private boolean isWaking;

    SimulatedApplication(Simulation world, SimulatedConsumer consumer) {
        this.world = world;
        this.consumer = consumer;
        acksCumulatively = world.history.hasCumulativeAcks();
    }

    /** Once the faults have stopped, it works without being told. */
    void wake() {
        if (world.isSettling && !isWaking) {
            isWaking = true;
            world.clock.after(1, () -> {
                isWaking = false;
                do {
                    while (!inHand.isEmpty()) {
                        finish(0);
                    }
                } while (take(0));
            });
        }
    }

    boolean take(int pick) {
        List<SimulatedSegment> ready = consumer.readable.values().stream()
                .filter(segment -> !segment.queue.isEmpty())
                .toList();
        if (ready.isEmpty()) {
            return false;
        }
        SimulatedSegment segment = ready.get(pick % ready.size());
        Delivery delivery = requireNonNull(segment.take(turn));
        handedOut.add(segment.info.id(), delivery.id(), turn++);
        world.clock.tell(consumer, "receives", delivery.message(), "from segment", segment.info.id());
        world.invariants.handedOut(
                delivery.message(),
                world.consumers.stream()
                        .filter(other -> !other.equals(consumer))
                        .flatMap(other -> other.application.inHand.stream())
                        .filter(Delivery::isCurrent)
                        .map(Delivery::message));
        if (delivery.isAfterLastSeek()) {
            world.invariants.replayed(delivery.message());
        }
        inHand.add(delivery);
        if (!world.history.isDurable()) {
            finish(0);
        }
        return true;
    }

    /** With cumulative acks, it finishes all that came before the picked message too. */
    void finish(int pick) {
        if (inHand.isEmpty()) {
            return;
        }
        int index = pick % inHand.size();
        Delivery last = inHand.get(index);
        if (last.message().fate == Sent.Fate.ALWAYS_FAILS) {
            fail(index);
            return;
        }
        List<Delivery> done = inHand.subList(acksCumulatively ? 0 : index, index + 1);
        done.forEach(delivery -> delivery.message().isFinished = true);
        done.forEach(delivery -> delivery.message().wasAcknowledgedLate |= !delivery.isCurrent());
        done.clear();
        world.clock.tell(consumer, acksCumulatively ? "acknowledges all through" : "acknowledges", last.message());
        long id = last.segment().info.id();
        SimulatedSegment own = consumer.attached.get(id);
        if (acksCumulatively) {
            acknowledgeThrough(id, own, last.id());
        } else if (own != null) {
            own.acknowledge(last.id());
        }
    }

    /** A cumulative ack would cover a failed message, in v4 too. So such an application fails none. */
    void fail(int pick) {
        if (inHand.isEmpty() || acksCumulatively) {
            return;
        }
        Delivery failed = inHand.remove(pick % inHand.size());
        SimulatedSegment segment = consumer.attached.get(failed.segment().info.id());
        world.clock.tell(consumer, "fails", failed.message());
        failed.message().wasNacked = true;
        if (segment != null) {
            segment.negativeAcknowledge(failed.id());
        }
    }

    private void acknowledgeThrough(long id, @Nullable SimulatedSegment own, MessageIdAdv position) {
        Map<Long, HandOutLog.Prefix> covered =
                handedOut.removeThrough(id, position, own != null && own.open.isLatestDelivery(position));
        if (own != null) {
            own.acknowledgeThrough(position);
        }
        new TreeMap<>(covered).forEach((otherId, prefix) -> {
            SimulatedSegment other = consumer.attached.get(otherId);
            if (otherId != id
                    && other != null
                    && other.open.awaitsAcks()
                    && other.open.reachesBackTo(prefix.lastTurn())) {
                other.acknowledgeThrough(prefix.last());
            }
        });
    }
}
