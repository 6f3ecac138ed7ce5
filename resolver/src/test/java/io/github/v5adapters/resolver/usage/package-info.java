/** Programs that use the resolver from outside, as an application does. */
@NullMarked
package io.github.v5adapters.resolver.usage;

import org.jspecify.annotations.NullMarked;
