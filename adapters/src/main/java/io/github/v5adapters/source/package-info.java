/** V5 consumers as deliveries that can be completed in any order. Start at {@link io.github.v5adapters.source.V5Source}. */
@NullMarked
package io.github.v5adapters.source;

import org.jspecify.annotations.NullMarked;
