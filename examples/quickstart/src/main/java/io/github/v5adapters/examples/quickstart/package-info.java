/** Publishes to a scalable topic, finishes the records out of order, and loses nothing. */
@NullMarked
package io.github.v5adapters.examples.quickstart;

import org.jspecify.annotations.NullMarked;
