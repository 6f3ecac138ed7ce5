/** Lets the records of a stream finish in any order, and acknowledges only what has finished. */
module io.github.v5adapters.ack {
    requires static transitive org.jspecify;

    exports io.github.v5adapters.ack;
}
