package io.github.v5adapters.it.client;

/** The contract, on the adapter and a scalable topic. */
class AdapterConsumerIT extends ConsumerContract {}
