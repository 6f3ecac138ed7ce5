package io.github.v5adapters.flink.source;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.client.Segment;
import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.internal.Position;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerCryptoFailureAction;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageIdAdv;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.ReaderBuilder;
import org.jspecify.annotations.Nullable;

/** Asks the broker for places in segments. The calls that return no future block. */
final class Positions {
    private static final int PATIENCE_SECONDS = 60;

    private final V5ClientAdapter client;

    Positions(V5ClientAdapter client) {
        this.client = client;
    }

    /** Returns the end of each segment, by its id. */
    Map<Long, Position> ends(String topic) throws IOException {
        try (Reader<byte[]> reader =
                reader(topic).startMessageId(MessageId.latest).create()) {
            return reader.getLastMessageIds().stream()
                    .collect(Collectors.toMap(
                            id -> Math.max(0L, ((MessageIdAdv) id).getPartitionIndex()), Position::endOf));
        }
    }

    /** Returns the place before the first message that a segment has, if it has any. */
    CompletableFuture<Optional<Position>> first(String segment) {
        return reader(segment)
                .startMessageId(MessageId.earliest)
                .createAsync()
                .thenCompose(reader -> reader.hasMessageAvailableAsync()
                        .thenCompose(hasAny -> hasAny
                                ? reader.readNextAsync()
                                        .thenApply(message -> Optional.of(Position.before(message.getMessageId())))
                                : completedFuture(Optional.<Position>empty()))
                        .orTimeout(PATIENCE_SECONDS, SECONDS)
                        .whenComplete((first, failure) -> {
                            var unused = reader.closeAsync();
                        }));
    }

    /** Returns the place before the first message that was published at or after a time, but at most the given end. */
    Position atTime(Segment segment, long millis, Position end) throws IOException {
        if (end.equals(Position.START)) {
            return end;
        }
        try (Reader<byte[]> reader =
                reader(segment.topic()).startMessageId(MessageId.earliest).create()) {
            reader.seek(millis);
            while (reader.hasMessageAvailable()) {
                Message<byte[]> message = arrived(reader.readNext(PATIENCE_SECONDS, SECONDS), segment);
                Position before = Position.before(message.getMessageId());
                if (message.getPublishTime() >= millis || !before.isBefore(end)) {
                    return before.isBefore(end) ? before : end;
                }
            }
            return end;
        }
    }

    /** Returns the place before the subscription's first unacknowledged message, if there is one. */
    Optional<Position> ofSubscription(Segment segment, String subscription) throws IOException {
        // Only a reader can ask whether there is a message, and only a consumer can get it without an ack.
        try (Reader<byte[]> reader = reader(segment.topic())
                .loadConf(Map.of("subscriptionMode", "Durable", "subscriptionInitialPosition", "Earliest"))
                .subscriptionName(subscription)
                .startMessageId(MessageId.earliest)
                .create()) {
            if (!reader.hasMessageAvailable()) {
                return Optional.empty();
            }
        } catch (PulsarClientException.ConsumerBusyException e) {
            throw new IOException(
                    "Cannot find the position of subscription '" + subscription + "' while it is in use: stop its"
                            + " other jobs and consumers.",
                    e);
        }
        try (Consumer<byte[]> consumer = client.newConsumer()
                .topic(segment.topic())
                .subscriptionName(subscription)
                .receiverQueueSize(1)
                .cryptoFailureAction(ConsumerCryptoFailureAction.CONSUME)
                .subscribe()) {
            return Optional.of(Position.before(arrived(consumer.receive(PATIENCE_SECONDS, SECONDS), segment)
                    .getMessageId()));
        }
    }

    private ReaderBuilder<byte[]> reader(String topic) {
        return client.newReader()
                .topic(topic)
                .receiverQueueSize(1)
                .cryptoFailureAction(ConsumerCryptoFailureAction.CONSUME);
    }

    private static Message<byte[]> arrived(@Nullable Message<byte[]> message, Segment segment) throws IOException {
        if (message == null) {
            throw new IOException(
                    "A stored message of '" + segment.topic() + "' did not come within " + PATIENCE_SECONDS + " s.");
        }
        return message;
    }
}
