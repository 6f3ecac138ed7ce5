/** The tracker's JMH benchmark, and its peers behind one interface. */
@NullMarked
package io.github.v5adapters.benchmarks.tracker;

import org.jspecify.annotations.NullMarked;
