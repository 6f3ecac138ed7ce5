/** TLS and tokens, with keys made at test time. */
@NullMarked
package io.github.v5adapters.it.security;

import org.jspecify.annotations.NullMarked;
