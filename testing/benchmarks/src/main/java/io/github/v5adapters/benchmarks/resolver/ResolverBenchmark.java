package io.github.v5adapters.benchmarks.resolver;

import io.github.v5adapters.resolver.ClientApiResolver;
import io.github.v5adapters.resolver.ComponentSpec;
import io.github.v5adapters.resolver.Resolution;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;

/** Resolves a component with many scalable inputs. If they are mixed, every second one is a violation. */
@State(Scope.Thread)
public class ResolverBenchmark {
    @Param("1000")
    public int inputs;

    @Param("false")
    public boolean mixed;

    private ComponentSpec spec = ComponentSpec.builder().build();

    @Setup
    public void makeSpec() {
        ComponentSpec.Builder builder = ComponentSpec.builder();
        for (int i = 0; i < inputs; i++) {
            builder.input((mixed && i % 2 == 1 ? "persistent" : "topic") + "://shop/eu/orders-" + i);
        }
        spec = builder.build();
    }

    @Benchmark
    public Resolution resolve() {
        return ClientApiResolver.resolve(spec);
    }
}
