/** V5's producers and transactions behind the classic (v4) interfaces. */
@NullMarked
package io.github.v5adapters.producer;

import org.jspecify.annotations.NullMarked;
