package io.github.v5adapters.client;

import java.util.Map;

/** One subscription on one segment, as it was when {@link V5ClientAdapter#cursors} answered. It is immutable. */
public interface Cursor {
    String subscription();

    /** Returns the number of unacknowledged entries. An entry is one message, or one batch of them. */
    long backlog();

    /** Returns the {@code subscriptionProperties} that its cursor on this segment was made with. */
    Map<String, String> properties();
}
