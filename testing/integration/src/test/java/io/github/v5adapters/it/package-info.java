/** Tests against a real broker, and what they share. */
@NullMarked
package io.github.v5adapters.it;

import org.jspecify.annotations.NullMarked;
