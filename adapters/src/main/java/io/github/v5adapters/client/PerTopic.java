package io.github.v5adapters.client;

import io.github.v5adapters.internal.TopicNames;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Opens one V5 consumer for each topic of a v4 consumer or reader: all of them, or none. */
final class PerTopic {
    private PerTopic() {}

    /** Returns the consumers by their topics' full names. */
    static <C> CompletableFuture<Map<String, C>> open(
            List<String> topics, Function<String, CompletableFuture<C>> open, Function<C, CompletableFuture<?>> close) {
        Map<String, CompletableFuture<C>> opening = new LinkedHashMap<>();
        for (String topic : topics) {
            opening.computeIfAbsent(
                    TopicNames.full(topic),
                    name -> CompletableFuture.completedFuture(name).thenCompose(open));
        }
        return CompletableFuture.allOf(opening.values().toArray(CompletableFuture<?>[]::new))
                .thenApply(all -> {
                    Map<String, C> opened = new LinkedHashMap<>();
                    opening.forEach((name, consumer) -> opened.put(name, consumer.join()));
                    return opened;
                })
                .exceptionallyCompose(failure -> CompletableFuture.allOf(opening.values().stream()
                                .map(consumer -> consumer.thenCompose(opened -> close.apply(opened)))
                                .toArray(CompletableFuture<?>[]::new))
                        .handle((closed, ignored) -> true)
                        .thenCompose(closed -> CompletableFuture.failedFuture(failure)));
    }
}
