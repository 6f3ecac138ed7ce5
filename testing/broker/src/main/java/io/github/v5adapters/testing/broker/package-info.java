/** A real Pulsar broker on loopback, for tests and examples. */
@NullMarked
package io.github.v5adapters.testing.broker;

import org.jspecify.annotations.NullMarked;
