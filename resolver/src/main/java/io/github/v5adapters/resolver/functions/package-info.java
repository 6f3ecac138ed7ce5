/**
 * Reads the configurations of Pulsar Functions and Pulsar IO. This package alone needs {@code
 * pulsar-client-admin-api}, which is an optional dependency: add it yourself.
 */
@NullMarked
package io.github.v5adapters.resolver.functions;

import org.jspecify.annotations.NullMarked;
