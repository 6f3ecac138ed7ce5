package io.github.v5adapters.client;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs each warning once for a client. The texts name no topic, so there are only as many as there are settings. */
final class Warnings {
    private static final Logger LOG = LoggerFactory.getLogger(V5ClientAdapter.class);

    private final Set<String> given = ConcurrentHashMap.newKeySet();

    void once(String text) {
        if (given.add(text)) {
            LOG.warn("{}", text);
        }
    }
}
