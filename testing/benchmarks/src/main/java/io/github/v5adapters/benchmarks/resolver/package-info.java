/** The resolver's JMH benchmark. */
@NullMarked
package io.github.v5adapters.benchmarks.resolver;

import org.jspecify.annotations.NullMarked;
