package io.github.v5adapters.internal;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.v5adapters.internal.PulsarInternals.PrivateField;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.pulsar.client.api.Producer;

/**
 * The v4 producers inside a V5 producer, one for each segment. Any thread may call it.
 *
 * <p>V5 keeps two futures for a segment that it has sent to. The <em>attach</em> gives the v4 producer. The
 * <em>chain</em> starts with a <em>head</em> that follows the attach, and has a stage for each send, which hands the
 * message to that producer. V5 adds to chains under one lock.
 */
public final class SegmentProducers {
    private static final String PRODUCER = "ScalableTopicProducer";
    private static final PrivateField<Long> SEGMENT_ID =
            PulsarInternals.v5Field("SegmentRouter$ActiveSegment", "segmentId", long.class);
    private static final PrivateField<List<?>> ACTIVE_SEGMENTS =
            PulsarInternals.v5Field(PRODUCER, "activeSegments", List.class);
    private static final PrivateField<Map<Long, CompletableFuture<Producer<?>>>> ATTACHES =
            PulsarInternals.v5Field(PRODUCER, "segmentProducers", Map.class);
    private static final PrivateField<Map<Long, CompletableFuture<Producer<?>>>> CHAINS =
            PulsarInternals.v5Field(PRODUCER, "dispatchChains", Map.class);
    private static final PrivateField<Object> CHAIN_LOCK =
            PulsarInternals.v5Field(PRODUCER, "dispatchLock", Object.class);
    private static final PrivateField<Set<CompletableFuture<?>>> WAITING_HEADS =
            PulsarInternals.v5Field(PRODUCER, "pendingChainHeads", Set.class);
    private static final PrivateField<Set<CompletableFuture<?>>> SENDS =
            PulsarInternals.v5Field(PRODUCER, "inFlightSends", Set.class);

    private final Object producer;
    private final Map<Long, CompletableFuture<Producer<?>>> attaches;
    private final Map<Long, CompletableFuture<Producer<?>>> chains;
    private final Object chainLock;
    private final Set<CompletableFuture<?>> waitingHeads;
    private final Set<CompletableFuture<?>> sends;
    private final Set<CompletableFuture<?>> watchedHeads = ConcurrentHashMap.newKeySet();

    /** Looks into a producer of Pulsar's V5 client. */
    public SegmentProducers(org.apache.pulsar.client.api.v5.Producer<?> producer) {
        this.producer = producer;
        attaches = ATTACHES.get(producer);
        chains = CHAINS.get(producer);
        chainLock = CHAIN_LOCK.get(producer);
        waitingHeads = WAITING_HEADS.get(producer);
        sends = SENDS.get(producer);
    }

    /** Returns the ids of the segments that take writes. */
    public List<Long> activeSegments() {
        return ACTIVE_SEGMENTS.get(producer).stream().map(SEGMENT_ID::get).toList();
    }

    /** Attaches to a segment now, where V5 would wait for the first send. */
    public CompletableFuture<?> attach(long segment) {
        return (CompletableFuture<?>) V5Members.call(PRODUCER, "getOrCreateSegmentProducerAsync", producer, segment);
    }

    /** Returns the v4 producers that are attached now. */
    public List<Producer<?>> attached() {
        List<Producer<?>> attached = new ArrayList<>();
        for (CompletableFuture<Producer<?>> attach : attaches.values()) {
            if (attach.isDone() && !attach.isCompletedExceptionally()) {
                attached.add(attach.join());
            }
        }
        return attached;
    }

    /** Tells whether each segment in use is attached and has a connection. */
    public boolean isConnected() {
        return attaches.values().stream()
                .allMatch(attach -> attach.isDone()
                        && !attach.isCompletedExceptionally()
                        && attach.join().isConnected());
    }

    /** Sends each segment's open batch, once the sends so far have reached it. */
    @SuppressWarnings("FutureReturnValueIgnored") // each send reports its own outcome
    public void pushBatches() {
        for (CompletableFuture<Producer<?>> chain : chains.values()) {
            chain.thenAccept(Producer::flushAsync);
        }
    }

    /**
     * Puts a time limit, 0 for none, on the sends that wait for an attach: V5's send timeout starts only after it. The
     * callback runs when such a wait ends. With nothing waiting, this is cheap enough to follow every send.
     */
    @SuppressWarnings({"FutureReturnValueIgnored", "UndefinedEquals"}) // its sends report on a head; identity is meant
    public void watchAttaches(long timeoutMillis, Runnable onEnd) {
        if (waitingHeads.isEmpty()) {
            return;
        }
        for (CompletableFuture<?> head : waitingHeads) {
            if (watchedHeads.add(head)) {
                if (timeoutMillis > 0) {
                    head.orTimeout(timeoutMillis, MILLISECONDS);
                }
                head.whenComplete((result, failure) -> {
                    watchedHeads.remove(head);
                    onEnd.run();
                });
            }
        }
    }

    /**
     * Lets the next send attach anew, where V5 would repeat a failure for ever. This takes V5's lock, so the caller must
     * not be inside a v4 producer.
     */
    public void forgetFailedAttaches() {
        synchronized (chainLock) {
            attaches.values().removeIf(CompletableFuture::isCompletedExceptionally);
            chains.values().removeIf(CompletableFuture::isCompletedExceptionally);
        }
    }

    /** Tells whether any send is open. */
    public boolean hasOpenSends() {
        return !sends.isEmpty();
    }

    /** Fails the sends that are still open. V5's close leaves them if the broker does not answer it. */
    public void failOpenSends(Throwable failure) {
        sends.forEach(send -> send.completeExceptionally(failure));
    }
}
