/** A Flink source and sink for scalable topics, and a job that fails and loses nothing. */
@NullMarked
package io.github.v5adapters.examples.flink;

import org.jspecify.annotations.NullMarked;
