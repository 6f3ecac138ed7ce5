package io.github.v5adapters.consumer;

import java.time.Duration;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.PulsarClientException;
import org.jspecify.annotations.Nullable;

/** One topic's messages on their way to the application. Any thread may call it. */
interface Inbox<T> {
    /** Returns the next message, or null if none came in time. The caller must hand it out or put it back. */
    @Nullable
    Taken<T> take(Duration timeout) throws PulsarClientException, InterruptedException;

    /** A message that the application has not seen yet, so that a receive which is given up can return it. */
    interface Taken<T> {
        Message<T> message();

        /** Notes that the application has the message from now on. */
        void handOut();

        /** Makes it the next message of its inbox again. */
        void putBack();
    }
}
