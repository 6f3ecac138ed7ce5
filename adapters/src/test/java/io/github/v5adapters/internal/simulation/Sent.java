package io.github.v5adapters.internal.simulation;

/** One message, and what has become of it. */
public class Sent {
    public final int number;
    public final int key;
    public boolean hasEnded;

    boolean isHandedOut;
    boolean isFinished;
    boolean wasNacked;

    /** Whether it was acknowledged after the broker had taken it back, so that a copy may be out too. */
    boolean wasAcknowledgedLate;

    boolean awaitsReplay;
    Fate fate = Fate.ORDINARY;

    /** A delayed message is not due before the history ends. */
    enum Fate {
        ORDINARY,
        ALWAYS_FAILS,
        DELAYED
    }

    /** Tells whether the application has had all of it that it can. */
    boolean isDealtWith() {
        return isFinished || !isOwed || fate == Fate.DELAYED || (fate == Fate.ALWAYS_FAILS && isHandedOut);
    }

    /** Whether the subscription must deliver it. */
    boolean isOwed;

    public Sent(int number, int key) {
        this.number = number;
        this.key = key;
    }

    @Override
    public String toString() {
        return "message " + number + " (key " + key + (fate == Fate.ORDINARY ? "" : ", " + fate) + ")";
    }
}
