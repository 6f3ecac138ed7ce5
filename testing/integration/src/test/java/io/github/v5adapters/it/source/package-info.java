/** {@code V5Source} against a real broker. */
@NullMarked
package io.github.v5adapters.it.source;

import org.jspecify.annotations.NullMarked;
