package io.github.v5adapters.internal.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Hears of each message's steps, and fails at the first that breaks a promise. */
public final class Invariants {
    private final History history;
    private final List<Sent> sent = new ArrayList<>();
    private final List<Sent> stored = new ArrayList<>();
    private final List<Sent> replayed = new ArrayList<>();
    private boolean isSubscribed;
    private boolean isDisturbed;
    private boolean checksReplay;
    Sent.Fate nextFate = Sent.Fate.ORDINARY;

    Invariants(History history) {
        this.history = history;
    }

    public static void require(boolean holds, String promise, Object subject) {
        if (!holds) {
            throw new AssertionError("Broken: " + promise + " (" + subject + ")");
        }
    }

    public void sent(Sent message) {
        message.fate = nextFate;
        nextFate = Sent.Fate.ORDINARY;
        sent.add(message);
    }

    void stored(Sent message) {
        require(!stored.contains(message), "a message is stored once", message);
        require(
                stored.stream().noneMatch(other -> other.key == message.key && other.number > message.number),
                "a key is stored in the order of its sends",
                message);
        message.isOwed = isSubscribed;
        stored.add(message);
    }

    /** A subscribe has succeeded. Each reader is a subscription of its own. */
    void subscribed() {
        if (!history.isDurable()) {
            stored.forEach(message -> message.isHandedOut = message.isFinished = false);
        }
        if (!isSubscribed && !(history.startsAtLatest() && history.isDurable())) {
            stored.forEach(message -> message.isOwed = true);
        }
        isSubscribed = true;
    }

    void topicDeleted() {
        stored.forEach(message -> message.isOwed = false);
        stored.clear();
        isSubscribed = false;
        isDisturbed = true;
    }

    /** The broker has taken messages back from a consumer that does not know it yet, as it also does in v4. */
    void disturbed() {
        isDisturbed = true;
    }

    boolean isUndisturbed() {
        return !isDisturbed;
    }

    void handedOut(Sent message, Stream<Sent> openElsewhere) {
        if (history.isOrdered() && message.isOwed && !message.isHandedOut && !hasFalseNack()) {
            require(
                    stored.stream()
                            .noneMatch(earlier -> earlier.key == message.key
                                    && earlier.number < message.number
                                    && earlier.isOwed
                                    && earlier.fate != Sent.Fate.DELAYED
                                    && !earlier.isHandedOut),
                    "first deliveries keep each key's order",
                    message);
        }
        if (history.isOrdered() && !isDisturbed && !message.wasNacked) {
            require(
                    openElsewhere.noneMatch(other -> other.key == message.key && !other.wasNacked && !other.isFinished),
                    "a key is open on one consumer at most",
                    message);
        }
        message.isHandedOut = true;
    }

    /** A replay has no order to keep if it meets another seek, a deletion or a consumer that is not attached. */
    void expectReplay(boolean isExpected) {
        stored.forEach(message -> message.awaitsReplay = false);
        replayed.clear();
        checksReplay = isExpected && history.isOrdered();
    }

    void rewound(List<Sent> messages) {
        for (Sent message : messages) {
            require(
                    !checksReplay
                            || replayed.stream()
                                    .noneMatch(later -> later.key == message.key && later.number > message.number),
                    "a seek replays each key in order",
                    message);
            message.awaitsReplay = checksReplay && message.fate != Sent.Fate.DELAYED;
        }
    }

    void replayed(Sent message) {
        require(
                !message.awaitsReplay
                        || hasFalseNack()
                        || stored.stream()
                                .noneMatch(earlier -> earlier.awaitsReplay
                                        && earlier.key == message.key
                                        && earlier.number < message.number),
                "a seek replays each key in order",
                message);
        if (message.awaitsReplay) {
            replayed.add(message);
        }
        message.awaitsReplay = false;
    }

    void acknowledged(Sent message) {
        message.awaitsReplay = false;
        require(
                message.isFinished || !message.isOwed || !history.isDurable(),
                "nothing unfinished is acknowledged",
                message);
    }

    /** The nack of a message that is acknowledged already counts for an entry in work, which can release a parent too early. */
    private boolean hasFalseNack() {
        return stored.stream().anyMatch(message -> message.wasNacked && message.wasAcknowledgedLate);
    }

    boolean isSettled() {
        return sent.stream().allMatch(message -> message.hasEnded && message.isDealtWith());
    }

    void requireSettled() {
        sent.forEach(message -> require(message.hasEnded, "every send ends", message));
        sent.forEach(message -> require(message.isDealtWith(), "every stored message is finished", message));
    }
}
