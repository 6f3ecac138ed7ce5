/** A v4 {@code PulsarClient} that also serves scalable topics. Start at {@link io.github.v5adapters.client.V5ClientAdapter}. */
@NullMarked
package io.github.v5adapters.client;

import org.jspecify.annotations.NullMarked;
