/** A user's program, which sees only the installed artifacts. */
@NullMarked
package io.github.v5adapters.standalone;

import org.jspecify.annotations.NullMarked;
