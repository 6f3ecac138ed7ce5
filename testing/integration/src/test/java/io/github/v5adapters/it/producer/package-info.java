/** The producer adapter on a real broker, with Pulsar's v4 producer as the oracle. */
@NullMarked
package io.github.v5adapters.it.producer;

import org.jspecify.annotations.NullMarked;
