/** The library as runtimes use it. */
@NullMarked
package io.github.v5adapters.it.runtimes;

import org.jspecify.annotations.NullMarked;
