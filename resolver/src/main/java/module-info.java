/** Picks Pulsar's V4 or V5 client API for a component, or says why neither can serve. */
@SuppressWarnings("requires-automatic") // Pulsar's jars have no module descriptor.
module io.github.v5adapters.resolver {
    requires static transitive org.jspecify;
    // Not transitive, or no module could compile against this one without it.
    requires static pulsar.client.admin.api;

    exports io.github.v5adapters.resolver;
    exports io.github.v5adapters.resolver.functions;
}
