package io.github.v5adapters.benchmarks.tracker;

import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.storm.kafka.spout.KafkaSpoutMessageId;
import org.apache.storm.kafka.spout.internal.OffsetManager;

/** Storm's {@link OffsetManager}. It is made for one thread, so it gets a monitor when there are two. */
final class StormOffsets implements Contender {
    private static final TopicPartition PARTITION = new TopicPartition("topic", 0);

    private final OffsetManager manager = new OffsetManager(PARTITION, 0);
    private final Counter acks;
    private final Counter tracked = new Counter();
    private final Counter completed = new Counter();
    private final boolean shared;

    StormOffsets(Counter acks, boolean shared) {
        this.acks = acks;
        this.shared = shared;
    }

    @Override
    public Object track(Integer id) {
        long offset = tracked.next();
        if (shared) {
            synchronized (manager) {
                manager.addToEmitMsgs(offset);
            }
        } else {
            manager.addToEmitMsgs(offset);
        }
        return new KafkaSpoutMessageId(PARTITION, offset);
    }

    @Override
    public void complete(Object receipt) {
        if (shared) {
            synchronized (manager) {
                ack((KafkaSpoutMessageId) receipt);
            }
        } else {
            ack((KafkaSpoutMessageId) receipt);
        }
    }

    @Override
    public long unacked() {
        return tracked.get() - manager.getCommittedOffset();
    }

    private void ack(KafkaSpoutMessageId id) {
        manager.addToAckMsgs(id);
        if (completed.next() % COMMIT_INTERVAL == COMMIT_INTERVAL - 1) {
            OffsetAndMetadata next = manager.findNextCommitOffset("");
            if (next != null) {
                manager.commit(next);
                acks.next();
            }
        }
    }
}
