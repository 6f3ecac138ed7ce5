package io.github.v5adapters.consumer;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls interceptors in order. As in v4, one that throws is logged and passed over. */
final class Interceptors<I> {
    private static final Logger LOG = LoggerFactory.getLogger(Interceptors.class);

    private final List<I> all;

    Interceptors(List<I> all) {
        this.all = List.copyOf(all);
    }

    <V> V map(V value, BiFunction<I, V, V> call) {
        V result = value;
        for (I interceptor : all) {
            try {
                result = call.apply(interceptor, result);
            } catch (Throwable e) {
                LOG.warn("The interceptor {} threw.", interceptor.getClass().getName(), e);
            }
        }
        return result;
    }

    void tell(Consumer<I> call) {
        if (!all.isEmpty()) {
            var unused = map(true, (interceptor, same) -> {
                call.accept(interceptor);
                return same;
            });
        }
    }
}
