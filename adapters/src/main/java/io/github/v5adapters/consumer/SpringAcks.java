package io.github.v5adapters.consumer;

/**
 * Recognises the batch ack of a listener container of Spring for Apache Pulsar.
 *
 * <p>The container acknowledges a batch one by one on Shared and Key_Shared subscriptions, and otherwise cumulatively.
 * It reads the type from a field of Pulsar's {@code ConsumerBase}, which no class outside Pulsar's package can extend.
 * So it misses a type that a customizer has set, and if its cumulative ack is refused, it nacks the finished batch and
 * processes it again, for ever. Every other caller is refused as v4 refuses it.
 */
final class SpringAcks {
    private static final String ACKING_CLASS =
            "org.springframework.pulsar.listener.DefaultPulsarMessageListenerContainer$AckUtils";

    private SpringAcks() {}

    /** Walks the stack, so ask only before a refusal. */
    static boolean isCaller() {
        return StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(ACKING_CLASS)));
    }
}
