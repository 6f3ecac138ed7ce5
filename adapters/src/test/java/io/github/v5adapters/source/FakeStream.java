package io.github.v5adapters.source;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.v5.Message;
import org.apache.pulsar.client.api.v5.MessageId;
import org.apache.pulsar.client.api.v5.Messages;
import org.apache.pulsar.client.api.v5.PulsarClientException;
import org.apache.pulsar.client.api.v5.StreamConsumer;
import org.apache.pulsar.client.api.v5.Transaction;
import org.apache.pulsar.client.api.v5.async.AsyncStreamConsumer;
import org.apache.pulsar.client.impl.MessageIdImpl;
import org.apache.pulsar.client.impl.MessageImpl;
import org.apache.pulsar.client.impl.v5.MessageIdV5;
import org.apache.pulsar.common.api.proto.MessageMetadata;

/** A stream consumer that delivers the ids a test chooses, in orders that a broker does not produce on demand. */
class FakeStream implements StreamConsumer<byte[]> {
    static final String TOPIC = "topic://public/default/fake";

    /** What has been delivered and not yet received. */
    final BlockingQueue<Message<byte[]>> buffer = new LinkedBlockingQueue<>();

    /** Each ack, as the entry that it covers in each segment. */
    final List<Map<Long, Long>> acks = new CopyOnWriteArrayList<>();

    volatile boolean closed;

    void deliver(long segment, long entry) {
        deliver(segment, entry, Map.of(segment, entry));
    }

    @SuppressWarnings("unchecked")
    void deliver(long segment, long entry, Map<Long, Long> vector) {
        MessageImpl<byte[]> stored =
                MessageImpl.create(new MessageMetadata(), ByteBuffer.allocate(0), Schema.BYTES, "segment://a/b/c/0");
        MessageIdV5 id = new MessageIdV5(
                position(entry),
                segment,
                vector.entrySet().stream().collect(Collectors.toMap(Map.Entry::getKey, e -> position(e.getValue()))));
        try {
            Field storedId = MessageImpl.class.getDeclaredField("messageId");
            storedId.setAccessible(true);
            storedId.set(stored, position(entry));
            Constructor<?> wrap = Class.forName("org.apache.pulsar.client.impl.v5.MessageV5")
                    .getDeclaredConstructor(org.apache.pulsar.client.api.Message.class, MessageIdV5.class);
            wrap.setAccessible(true);
            buffer.add((Message<byte[]>) wrap.newInstance(stored, id));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** Returns the highest entry of a segment that any ack has covered, or -1. */
    long covered(long segment) {
        return acks.stream()
                .mapToLong(ack -> ack.getOrDefault(segment, -1L))
                .max()
                .orElse(-1);
    }

    private static org.apache.pulsar.client.api.MessageId position(long entry) {
        return new MessageIdImpl(1, entry, -1);
    }

    @Override
    @SuppressWarnings("unchecked")
    public void acknowledgeCumulative(MessageId id) {
        try {
            Field vector = MessageIdV5.class.getDeclaredField("positionVector");
            vector.setAccessible(true);
            acks.add(((Map<Long, MessageIdAdv>) vector.get(id))
                    .entrySet().stream()
                            .collect(Collectors.toMap(
                                    Map.Entry::getKey, e -> e.getValue().getEntryId())));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    @Override
    public void acknowledgeCumulative(MessageId id, Transaction txn) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Message<byte[]> receive(Duration timeout) throws PulsarClientException {
        try {
            return buffer.poll(timeout.toNanos(), NANOSECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PulsarClientException("Receive interrupted", e);
        }
    }

    @Override
    public Message<byte[]> receive() {
        throw new UnsupportedOperationException();
    }

    @Override
    public Messages<byte[]> receiveMulti(int max, Duration timeout) {
        throw new UnsupportedOperationException();
    }

    @Override
    public AsyncStreamConsumer<byte[]> async() {
        throw new UnsupportedOperationException();
    }

    @Override
    public String topic() {
        return TOPIC;
    }

    @Override
    public String subscription() {
        return "s";
    }

    @Override
    public String consumerName() {
        return "fake";
    }

    @Override
    public void close() {
        closed = true;
    }
}
