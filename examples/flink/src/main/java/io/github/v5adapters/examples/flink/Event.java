package io.github.v5adapters.examples.flink;

import org.jspecify.annotations.Nullable;

/** A text message. It is public so that Flink's POJO serializer can carry it. */
public record Event(@Nullable String key, String value) {}
