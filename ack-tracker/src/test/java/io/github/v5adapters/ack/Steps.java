package io.github.v5adapters.ack;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.state.Action;
import net.jqwik.api.state.ActionChain;
import net.jqwik.api.state.ActionChainArbitrary;
import net.jqwik.api.state.Transformer;

/** Builds jqwik's chains of actions. */
final class Steps {
    private Steps() {}

    /** Returns chains that start from a state made for arbitrary options, and take the given actions. */
    static <S> Arbitrary<ActionChain<S>> chains(
            Function<Rig.Options, S> start, Function<ActionChainArbitrary<S>, ActionChainArbitrary<S>> actions) {
        return Combinators.combine(
                        Arbitraries.of(1, 2, 3, 9), Arbitraries.of(1, 3, 8, 100), Arbitraries.of(Rig.Acks.class))
                .as(Rig.Options::new)
                .flatMap(options -> actions.apply(ActionChain.startWith(() -> start.apply(options)))
                        .withMaxTransformations(50));
    }

    /** Returns an action that takes a small number. */
    static <S> Action.Independent<S> step(String name, BiConsumer<S, Integer> action) {
        return () -> Arbitraries.integers()
                .between(0, 8)
                .withDistribution(RandomDistribution.uniform())
                .map(n -> Transformer.mutate(name + " " + n, state -> action.accept(state, n)));
    }

    static <S> Action.Independent<S> plainStep(String name, Consumer<S> action) {
        return () -> Arbitraries.just(Transformer.mutate(name, action));
    }
}
