/** Picks Pulsar's V4 or V5 client API for a component, or says why neither can serve. */
module io.github.v5adapters.resolver {
    requires static transitive org.jspecify;

    exports io.github.v5adapters.resolver;
}
