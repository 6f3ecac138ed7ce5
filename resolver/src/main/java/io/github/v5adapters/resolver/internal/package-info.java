/** Shared by this module's packages. Not API: it may change in any release. */
@NullMarked
package io.github.v5adapters.resolver.internal;

import org.jspecify.annotations.NullMarked;
