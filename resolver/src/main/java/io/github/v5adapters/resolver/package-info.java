/**
 * Picks Pulsar's V4 or V5 client API for a component by the rules of PIP-496, or names every reason
 * why neither can serve. Start at {@link io.github.v5adapters.resolver.ClientApiResolver}.
 *
 * <p>Nothing here contacts a broker or loads a Pulsar class. Every type but the builder is
 * immutable, and any thread may use it.
 */
@NullMarked
package io.github.v5adapters.resolver;

import org.jspecify.annotations.NullMarked;
