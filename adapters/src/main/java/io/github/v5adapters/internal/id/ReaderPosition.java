package io.github.v5adapters.internal.id;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.v5adapters.internal.classic.TopicNames;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.Serial;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.impl.MessageIdImpl;
import org.jspecify.annotations.Nullable;

/**
 * Where a reader stands in every segment of its topics. A segment that it does not list is unread, which also holds for those that are made later. It is immutable, and its bytes and its serialized form are stored data.
 *
 * <pre>
 * position = 'P':int8  version:int8  n:int32  n * topic
 * topic    = length:int32  name:UTF-8  n:int32  n * (segment:int64  from  through)
 * from     = ledger:int64  entry:int64
 * through  = ledger:int64  entry:int64  batchIndex:int32
 * </pre>
 */
public final class ReaderPosition implements MessageId {
    static final byte FIRST_BYTE = 'P';
    private static final byte VERSION = 1;
    private static final int MARK_BYTES = 5 * Long.BYTES + Integer.BYTES;

    @Serial
    private static final long serialVersionUID = 1;

    private final byte[] bytes;
    private final transient SortedMap<String, Map<Long, Mark>> topics = new TreeMap<>();

    /** A topic keeps its place under both of its names when it is migrated. */
    public ReaderPosition(Map<String, Map<Long, Mark>> marks) {
        marks.forEach((topic, segments) -> topics.put(TopicNames.scalable(topic), new TreeMap<>(segments)));
        int size = topics.entrySet().stream()
                .mapToInt(topic -> 2 * Integer.BYTES
                        + topic.getKey().getBytes(UTF_8).length
                        + topic.getValue().size() * MARK_BYTES)
                .sum();
        ByteBuffer out = ByteBuffer.allocate(2 + Integer.BYTES + size)
                .put(FIRST_BYTE)
                .put(VERSION)
                .putInt(topics.size());
        topics.forEach((topic, segments) -> {
            byte[] name = topic.getBytes(UTF_8);
            out.putInt(name.length).put(name).putInt(segments.size());
            segments.forEach((segment, mark) -> out.putLong(segment)
                    .putLong(mark.from().getLedgerId())
                    .putLong(mark.from().getEntryId())
                    .putLong(mark.through().getLedgerId())
                    .putLong(mark.through().getEntryId())
                    .putInt(mark.through().getBatchIndex()));
        });
        bytes = out.array();
    }

    static ReaderPosition read(ByteBuffer in) throws IOException {
        in.get();
        byte version = in.get();
        if (version != VERSION) {
            throw new IOException("The reader's position has version " + version + ", and this release reads " + VERSION
                    + ": upgrade v5-adapters.");
        }
        Map<String, Map<Long, Mark>> topics = new HashMap<>();
        for (int left = MessageIdParser.readCount(in); left > 0; left--) {
            String topic = MessageIdParser.readText(MessageIdParser.take(in, in.getInt()));
            MessageIdParser.check(TopicNames.isValid(topic), "a bad topic name");
            Map<Long, Mark> marks = new HashMap<>();
            for (int segments = MessageIdParser.readCount(in); segments > 0; segments--) {
                marks.put(
                        in.getLong(),
                        new Mark(
                                Mark.position(in.getLong(), in.getLong(), -1),
                                Mark.position(in.getLong(), in.getLong(), in.getInt())));
            }
            topics.put(topic, marks);
        }
        MessageIdParser.check(!in.hasRemaining(), "bytes after its end");
        return new ReaderPosition(topics);
    }

    /** Returns the marks by segment, or null if the reader did not read the topic. */
    public @Nullable Map<Long, Mark> on(String topic) {
        return topics.get(TopicNames.scalable(topic));
    }

    /** Returns the entry at which each segment is read on, with the segment as its partition index. */
    public List<MessageId> firstEntries() {
        return topics.values().stream()
                .flatMap(marks -> marks.entrySet().stream())
                .<MessageId>map(mark -> new MessageIdImpl(
                        mark.getValue().from().getLedgerId(),
                        mark.getValue().from().getEntryId(),
                        Math.toIntExact(mark.getKey())))
                .toList();
    }

    @Override
    public byte[] toByteArray() {
        return bytes.clone();
    }

    @Override
    public int compareTo(MessageId other) {
        if (equals(other)) {
            return 0;
        }
        if (MessageId.earliest.equals(other) || MessageId.latest.equals(other)) {
            return MessageId.earliest.equals(other) ? 1 : -1;
        }
        throw new UnsupportedOperationException(
                "A reader's position has no order with other ids: compare the ids of messages.");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ReaderPosition position && Arrays.equals(bytes, position.bytes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return "position in " + topics.keySet();
    }

    @Serial
    private Object readResolve() throws InvalidObjectException {
        try {
            return MessageIdParser.parse(bytes);
        } catch (IOException e) {
            throw new InvalidObjectException(e.getMessage());
        }
    }
}
