/** {@code V5ClientAdapter} against a real broker, with Pulsar's v4 client as the oracle. */
@NullMarked
package io.github.v5adapters.it.client;

import org.jspecify.annotations.NullMarked;
