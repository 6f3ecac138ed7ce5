/** The job that the tests submit as a jar. */
@NullMarked
package io.github.v5adapters.flink.cluster;

import org.jspecify.annotations.NullMarked;
