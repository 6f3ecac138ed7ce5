package io.github.v5adapters.flink.source;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.github.v5adapters.client.SegmentPositions;
import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.flink.internal.Futures;
import io.github.v5adapters.flink.internal.Position;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.Schema;
import org.jspecify.annotations.Nullable;

/** Pulsar's reader on one split. It finds the split's end, and notices deleted messages. It never blocks. One thread calls it. */
final class OpenSegment<V> {
    private static final long QUIET_NANOS = SECONDS.toNanos(2);

    private final SegmentSplit split;
    private final SourceSettings settings;
    private final V5ClientAdapter client;
    private final Runnable onArrival;
    private final CompletableFuture<Reader<V>> opening;

    private @Nullable CompletableFuture<Message<V>> next;

    /** The question that is on its way to the broker. Its answer is what to do about it. */
    private @Nullable CompletableFuture<ThrowingRunnable<IOException>> question;

    private Position position;
    private Position oldestNeeded;
    private long received;
    private long receivedAtLastCheck;
    private long activeNanos = System.nanoTime();
    private boolean isStartConfirmed;
    private boolean isFinished;

    /** Starts to open a split. Pulsar's threads announce each arrival that {@link #poll} has missed. */
    OpenSegment(
            SegmentSplit split, SourceSettings settings, V5ClientAdapter client, Schema<V> schema, Runnable onArrival) {
        this.split = split;
        this.settings = settings;
        this.client = client;
        this.onArrival = onArrival;
        position = split.position();
        oldestNeeded = split.oldestNeeded();
        Position stop = split.stop();
        isFinished = stop != null && !position.isBefore(stop);
        opening = isFinished
                ? new CompletableFuture<>()
                : oldestNeeded
                        .startAtEntry(client.newReader(schema), split.segment())
                        .topic(split.name())
                        .subscriptionRolePrefix(settings.subscription())
                        .receiverQueueSize(settings.receiverQueueSize())
                        .createAsync();
        var unused = opening.whenComplete((reader, failure) -> onArrival.run());
    }

    /** Returns the split behind the last message that {@link #poll} gave. */
    SegmentSplit split() {
        if (next == null && isOpen()) {
            noteOldestNeeded(opening.join());
        }
        return split.at(position, oldestNeeded).finished(isFinished);
    }

    boolean isFinished() {
        return isFinished;
    }

    boolean isQuiet() {
        return System.nanoTime() - activeNanos > QUIET_NANOS;
    }

    /** Returns the next message, or null if none has arrived. */
    @Nullable
    Message<V> poll() throws IOException {
        while (!isFinished && isOpen()) {
            Message<V> message = take(opening.join());
            if (message == null || accept(message.getMessageId())) {
                return message;
            }
        }
        return null;
    }

    /** Looks for what is not announced, such as the segment's end. It is to be called several times a second. */
    void check() throws IOException {
        if (!isDrained() || received != receivedAtLastCheck || !opening.join().isConnected()) {
            activeNanos = System.nanoTime();
        }
        receivedAtLastCheck = received;
        if (question != null) {
            if (question.isDone()) {
                ThrowingRunnable<IOException> answer = Futures.get(question);
                question = null;
                answer.run();
            }
        } else if (opening.isCompletedExceptionally()) {
            ifDeleted(() -> Futures.get(opening));
        } else if (isDrained() && opening.join().hasReachedEndOfTopic()) {
            confirmEnd();
        } else if (!isStartConfirmed && isQuiet()) {
            question = new Positions(client)
                    .first(split.name())
                    .thenApply(first -> () -> confirmStart(first.orElse(null)));
        }
    }

    /** Runs an action from a later {@link #check}, if the broker has nothing that is unread. */
    void ifCaughtUp(Runnable action) {
        if (question == null && isQuiet()) {
            question = SegmentPositions.isCaughtUp(opening.join()).handle((isCaughtUp, failure) -> () -> {
                if (failure == null && isCaughtUp && isQuiet()) {
                    action.run();
                }
            });
        }
    }

    void close() {
        var unused = opening.thenCompose(Reader::closeAsync);
    }

    private boolean isOpen() {
        return opening.isDone() && !opening.isCompletedExceptionally();
    }

    private boolean isDrained() {
        return next != null && !next.isDone();
    }

    private @Nullable Message<V> take(Reader<V> reader) throws IOException {
        if (next == null) {
            Message<V> message = reader.readNext(0, MILLISECONDS);
            if (message != null) {
                return message;
            }
            noteOldestNeeded(reader); // now, since the reader passes the next message before this object does
            next = reader.readNextAsync();
            var unused = next.whenComplete((arrived, failure) -> onArrival.run());
        }
        if (!next.isDone()) {
            return null;
        }
        Message<V> message = Futures.get(next);
        next = null;
        return message;
    }

    private void noteOldestNeeded(Reader<V> reader) {
        if (split.position().isBefore(position)) {
            Position entry = Position.at(SegmentPositions.oldestNeeded(reader).get(0));
            oldestNeeded = Collections.min(List.of(entry, position));
        }
    }

    private boolean accept(MessageId id) throws IOException {
        if (received++ == 0) {
            confirmStart(Position.before(id)); // its chunks may end in a later ledger
        }
        Position after = Position.after(id);
        Position stop = split.stop();
        isFinished = stop != null && !after.isBefore(stop);
        if (!position.isBefore(after) || (stop != null && stop.isBefore(after))) {
            return false;
        }
        position = after;
        return true;
    }

    /**
     * The broker deletes whole ledgers, oldest first, and silently starts a reader at the first that is left. So nothing is
     * missing only if the ledger of the last message that was read is still there.
     */
    private void confirmStart(@Nullable Position firstStored) throws IOException {
        if (isStartConfirmed) {
            return;
        }
        isStartConfirmed = true;
        Position known = knownToExist();
        if (!known.equals(Position.START) && (firstStored == null || known.ledger() < firstStored.ledger())) {
            settings.reportDeleted("messages of " + split);
            isFinished = firstStored == null && split.stop() != null;
        }
    }

    private Position knownToExist() {
        return split.isAtStart() ? requireNonNullElse(split.stop(), Position.START) : split.position();
    }

    /** A reader also ends when it loses a sealed segment, as it does when that is deleted. */
    private void confirmEnd() {
        long before = received;
        question = opening.join().getLastMessageIdsAsync().handle((ids, failure) -> () -> {
            if (received != before || !isDrained()) {
                return;
            }
            if (failure == null && !ids.isEmpty()) {
                confirmStart(null);
                isFinished = true;
            } else {
                ifDeleted(() -> {
                    throw new IOException(
                            "The reader of " + split + " has lost its segment, and must start again.", failure);
                });
            }
        });
    }

    /** The job's subscription lets the broker delete a segment unread only if that is empty. */
    private void ifDeleted(ThrowingRunnable<IOException> otherwise) {
        question = settings.layout(client, split.topic()).thenApply(layout -> () -> {
            if (layout.stream().anyMatch(segment -> segment.id() == split.segment())) {
                otherwise.run();
            } else if (!position.equals(Position.START) || split.stop() != null || !settings.recordsSubscription()) {
                settings.reportDeleted(split.toString());
            }
            isFinished = true;
        });
    }
}
