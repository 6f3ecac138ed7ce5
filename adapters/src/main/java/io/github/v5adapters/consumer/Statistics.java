package io.github.v5adapters.consumer;

import java.util.Map;
import org.apache.pulsar.client.api.ConsumerStats;
import org.apache.pulsar.client.api.ProducerStats;
import org.jspecify.annotations.Nullable;

/** A consumer's counts at one moment. There is one interval, from the subscribe until then. What is unknown is null, as in v4. */
@SuppressWarnings("deprecation") // Consumer.getStats() returns it
record Statistics(
        double seconds,
        long getTotalMsgsReceived,
        long getTotalBytesReceived,
        long getTotalAcksSent,
        long getTotalAcksFailed,
        long getTotalReceivedFailed,
        long getTotaBatchReceivedFailed)
        implements ConsumerStats {

    @Override
    public @Nullable Map<Long, Integer> getMsgNumInSubReceiverQueue() {
        return null;
    }

    @Override
    public @Nullable ProducerStats getDeadLetterProducerStats() {
        return null;
    }

    @Override
    public long getNumMsgsReceived() {
        return getTotalMsgsReceived;
    }

    @Override
    public long getNumBytesReceived() {
        return getTotalBytesReceived;
    }

    @Override
    public double getRateMsgsReceived() {
        return getTotalMsgsReceived / seconds;
    }

    @Override
    public double getRateBytesReceived() {
        return getTotalBytesReceived / seconds;
    }

    @Override
    public long getNumAcksSent() {
        return getTotalAcksSent;
    }

    @Override
    public long getNumAcksFailed() {
        return getTotalAcksFailed;
    }

    @Override
    public long getNumReceiveFailed() {
        return getTotalReceivedFailed;
    }

    @Override
    public long getNumBatchReceiveFailed() {
        return getTotaBatchReceivedFailed;
    }

    @Override
    public @Nullable Integer getMsgNumInReceiverQueue() {
        return null;
    }

    @Override
    public @Nullable ProducerStats getRetryLetterProducerStats() {
        return null;
    }
}
