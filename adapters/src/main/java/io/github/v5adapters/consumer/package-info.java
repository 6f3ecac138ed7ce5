/** Not API: the v4 {@code Consumer} and {@code Reader} that the client adapter returns for V5 topics. */
@NullMarked
package io.github.v5adapters.consumer;

import org.jspecify.annotations.NullMarked;
