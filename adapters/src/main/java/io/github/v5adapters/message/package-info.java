/** V5's messages and message ids, as the classic (v4) interfaces show them. */
@NullMarked
package io.github.v5adapters.message;

import org.jspecify.annotations.NullMarked;
