/** Not API: anything here may change in any release. Holds every touch of a Pulsar class that is not public API. */
@NullMarked
package io.github.v5adapters.internal;

import org.jspecify.annotations.NullMarked;
