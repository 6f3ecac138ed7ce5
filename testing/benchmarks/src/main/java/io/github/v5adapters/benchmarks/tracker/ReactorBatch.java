package io.github.v5adapters.benchmarks.tracker;

import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Reactor Kafka's {@code CommittableBatch} with out-of-order commits. It takes in records a whole poll at a time. */
final class ReactorBatch implements Contender {
    private static final String NAME = "reactor.kafka.receiver.internals.CommittableBatch";
    private static final Hidden TYPE = new Hidden(NAME);
    private static final MethodHandle ADD = TYPE.method("addUncommitted");
    private static final MethodHandle UPDATE = TYPE.method("updateOffset");
    private static final MethodHandle TAKE = TYPE.method("getAndClearOffsets");
    private static final MethodHandle OFFSETS = new Hidden(NAME + "$CommitArgs").method("offsets");
    private static final TopicPartition PARTITION = new TopicPartition("topic", 0);
    private static final int POLL_SIZE = 500;

    private final Counter acks;
    private final Counter tracked = new Counter();
    private final Counter completed = new Counter();
    private final Counter committed = new Counter();
    private final Object batch = TYPE.create();

    /** One poll whose offsets follow the count, so that making Kafka's records is not charged to the peer. */
    private final ConsumerRecords<String, String> poll;

    ReactorBatch(Counter acks) throws ReflectiveOperationException {
        this.acks = acks;
        TYPE.set(batch, "outOfOrderCommits", true);
        List<ConsumerRecord<String, String>> records =
                IntStream.range(0, POLL_SIZE).mapToObj(this::movingRecord).toList();
        poll = new ConsumerRecords<>(Map.of(PARTITION, records));
    }

    @Override
    public Object track(Integer id) {
        try {
            if (tracked.get() % POLL_SIZE == 0) {
                ADD.invokeExact(batch, (Object) poll);
            }
            return tracked.next();
        } catch (Throwable t) {
            throw new IllegalStateException(t);
        }
    }

    @Override
    public void complete(Object receipt) {
        try {
            int unused = (int) UPDATE.invokeExact(batch, (Object) PARTITION, (long) (Long) receipt);
            if (completed.next() % COMMIT_INTERVAL == COMMIT_INTERVAL - 1) {
                Map<?, ?> offsets = (Map<?, ?>) (Object) OFFSETS.invokeExact((Object) TAKE.invokeExact(batch));
                if (offsets.get(PARTITION) instanceof OffsetAndMetadata next) {
                    committed.set(next.offset());
                    acks.next();
                }
            }
        } catch (Throwable t) {
            throw new IllegalStateException(t);
        }
    }

    @Override
    public long unacked() {
        return tracked.get() - committed.get();
    }

    private ConsumerRecord<String, String> movingRecord(int index) {
        return new ConsumerRecord<>(PARTITION.topic(), PARTITION.partition(), index, "", "") {
            @Override
            public long offset() {
                return tracked.get() + index;
            }
        };
    }
}
