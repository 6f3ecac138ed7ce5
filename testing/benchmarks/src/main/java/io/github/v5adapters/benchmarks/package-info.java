/**
 * The benchmark runner and its suites. A {@link io.github.v5adapters.benchmarks.Suite} runs its trials in {@link
 * io.github.v5adapters.benchmarks.Rounds} and writes the results to a {@link io.github.v5adapters.benchmarks.Report}.
 */
@NullMarked
package io.github.v5adapters.benchmarks;

import org.jspecify.annotations.NullMarked;
