package io.github.v5adapters.client;

import org.apache.pulsar.client.api.ConsumerCryptoFailureAction;
import org.apache.pulsar.client.api.KeySharedMode;
import org.apache.pulsar.client.api.KeySharedPolicy;
import org.apache.pulsar.client.api.MessageRoutingMode;

/** The fate of every setting of v4's builders. A test holds it to Pulsar's classes and to {@code docs/support.md}. */
final class SettingFates {
    private static final String NOT_FOR_APPLICATIONS = "Pulsar sets it for its own use: leave it unset";
    private static final String FOLLOWS_LAYOUT = "V5 is told of each new segment and does not poll";
    private static final String NO_POOL = "messages are kept on the heap";
    private static final String NO_READER_KEYS =
            "V5's reader receives no encrypted message: use a consumer, which can decrypt";

    static final Fates CLIENT = new Fates("client")
            .carried("serviceUrl", "serviceUrlQuarantineInitDurationMs", "serviceUrlQuarantineMaxDurationMs")
            .carried("listenerName", "proxyServiceUrl", "proxyProtocol", "lookupProperties", "description")
            .carried("authentication", "authPluginClassName", "authParams", "authParamMap", "originalPrincipal")
            .carried("v5Authentication")
            .carried("useTls", "tlsKeyFilePath", "tlsCertificateFilePath", "tlsTrustCertsFilePath")
            .carried("tlsAllowInsecureConnection", "tlsHostnameVerificationEnable", "tlsCiphers", "tlsProtocols")
            .carried("useKeyStoreTls", "sslProvider", "jsseProvider", "jcaProvider", "autoCertRefreshSeconds")
            .carried("tlsKeyStoreType", "tlsKeyStorePath", "tlsKeyStorePassword")
            .carried("tlsTrustStoreType", "tlsTrustStorePath", "tlsTrustStorePassword")
            .carried("tlsFactoryClassName", "tlsFactoryConfig", "tlsFactoryParams", "tlsPolicyMap")
            .carried("operationTimeoutMs", "lookupTimeoutMs", "connectionTimeoutMs", "requestTimeoutMs")
            .carried("readTimeoutMs", "keepAliveIntervalSeconds", "connectionMaxIdleSeconds")
            .carried("initialBackoffIntervalNanos", "maxBackoffIntervalNanos")
            .carried("numIoThreads", "numListenerThreads", "connectionsPerBroker", "useTcpNoDelay", "enableBusyWait")
            .carried("concurrentLookupRequest", "maxLookupRequest", "maxLookupRedirects")
            .carried("maxNumberOfRejectedRequestPerConnection")
            .carried("dnsLookupBindAddress", "dnsLookupBindPort", "dnsServerAddresses")
            .carried("socks5ProxyAddress", "socks5ProxyUsername", "socks5ProxyPassword", "socks5ProxyScope")
            .carried("enableTransaction", "clock", "openTelemetry")
            .honoured("memoryLimitBytes")
            .ignored("statistics are counted from the start and not logged", "statsIntervalSeconds")
            .refused(
                    "a provider steers one client only: give a serviceUrl, and call updateServiceUrl on the adapter",
                    "serviceUrlProvider")
            .refused("V5 has no tracing: turn it off, and trace in an interceptor", "tracingEnabled")
            .refused("one instance cannot serve two clients: set tlsFactoryClassName", "tlsFactory")
            .refused(NOT_FOR_APPLICATIONS, "scalableTransactions", "tlsFactoryAdopted", "v5AuthenticationDriver");

    static final Fates PRODUCER = new Fates("producer")
            .honoured("topicName", "hashingScheme")
            .carried("producerName", "sendTimeoutMs", "blockIfQueueFull", "maxPendingMessages", "accessMode")
            .carried("batchingEnabled", "batchingMaxPublishDelayMicros", "batchingMaxMessages", "batchingMaxBytes")
            .carried("compressionType", "compressMinMsgBodySize", "chunkingEnabled", "chunkMaxMessageSize")
            .carried("encryptionKeys", "cryptoKeyReader", "cryptoFailureAction", "messageCrypto")
            .carried("initialSequenceId", "properties", "multiSchema", "lazyStartPartitionedProducers")
            .honoured("maxPendingMessagesConfigured", "maxPendingMessagesAcrossPartitionsConfigured")
            .ignored("maxPendingMessages and the memory limit span all segments", "maxPendingMessagesAcrossPartitions")
            .ignored("V5 groups batches by key range itself", "batcherBuilder")
            .ignored("V5 spreads keyless messages one by one", "batchingPartitionSwitchFrequencyByPublishDelay")
            .ignored(FOLLOWS_LAYOUT, "autoUpdatePartitions", "autoUpdatePartitionsIntervalSeconds")
            .refusedUnless(
                    MessageRoutingMode.RoundRobinPartition::equals,
                    "V5 routes by key alone: give one key to the messages that must stay in order",
                    "messageRoutingMode",
                    "customMessageRouter")
            .refused(
                    "it would cover only some segments: call PulsarAdmin.scalableTopics().createSubscription",
                    "initialSubscriptionName")
            .refused(
                    NOT_FOR_APPLICATIONS,
                    "memoryLimitAdmittedUpstream",
                    "isNonPartitionedTopicExpected",
                    "isReplProducer");

    static final Fates CONSUMER = new Fates("consumer")
            .honoured("topicNames", "subscriptionType", "consumerName", "startPaused", "batchReceivePolicy")
            .honoured("messageListener", "messageListenerExecutor", "priorityLevel", "readCompacted")
            .honoured("negativeAckRedeliveryDelayMicros", "negativeAckRedeliveryBackoff")
            .honoured("ackTimeoutMillis", "tickDurationMillis", "ackTimeoutRedeliveryBackoff")
            .honoured("deadLetterPolicy", "receiverQueueSize", "cryptoFailureAction", "subscriptionInitialPosition")
            .honoured("patternAutoDiscoveryPeriod", "regexSubscriptionMode", "resetIncludeHead")
            .carried("subscriptionName", "subscriptionProperties", "properties")
            .carried("acknowledgementsGroupTimeMicros", "maxAcknowledgmentGroupSize", "batchIndexAckEnabled")
            .carried("cryptoKeyReader", "messageCrypto", "payloadProcessor", "maxPendingChunkedMessage")
            .carried("autoAckOldestChunkedMessageOnQueueFull", "expireTimeOfIncompleteChunkedMessageMillis")
            .ignored("each nack has a timer of its own", "negativeAckPrecisionBitCnt")
            .ignored(
                    "each segment has a queue of receiverQueueSize",
                    "maxTotalReceiverQueueSizeAcrossPartitions",
                    "autoScaledReceiverQueueSizeEnabled")
            .ignored(FOLLOWS_LAYOUT, "autoUpdatePartitions", "autoUpdatePartitionsIntervalSeconds")
            .ignored(NO_POOL, "poolMessages")
            .refused("V5 has no patterns: list the topics, or give V5Source a namespace() consumer", "topicsPattern")
            .refused("V5's subscriptions are durable: use a reader", "subscriptionMode")
            .refused("V5 has no retry topics: use nacks with a negativeAckRedeliveryBackoff", "retryEnable")
            .refused("no consumer of a stream stands by: remove the listener", "consumerEventListener")
            .refused(
                    "V5 has no such listener: use cryptoFailureAction CONSUME, and check getEncryptionCtx()",
                    "decryptFailListener")
            .refusedUnless(
                    policy -> policy instanceof KeySharedPolicy keys
                            && keys.getKeySharedMode() == KeySharedMode.AUTO_SPLIT,
                    "the broker assigns the key ranges: use autoSplitHashRange()",
                    "keySharedPolicy")
            .refusedUnless(
                    Boolean.FALSE::equals,
                    "V5 does not replicate subscriptions: turn it off",
                    "replicateSubscriptionState")
            .refused("V5 does not report the outcome of an ack: turn it off", "ackReceiptEnabled")
            .refused("it would be matched against segment names: use priorityLevel", "topicConfigurations")
            .refused(NOT_FOR_APPLICATIONS, "entryBucketDispatch");

    static final Fates READER = new Fates("reader")
            .honoured("topicNames", "readerName", "readerListener", "readerInterceptorList")
            .honoured("startMessageId", "resetIncludeHead", "subscriptionInitialPosition")
            .ignored("V5's reader has a queue of 1,000 messages", "receiverQueueSize")
            .ignored(FOLLOWS_LAYOUT, "autoUpdatePartitions", "autoUpdatePartitionsIntervalSeconds")
            .ignored(NO_POOL, "poolMessages")
            .refused(
                    "V5's reader cannot start at a time: start at MessageId.earliest, and skip by publish time",
                    "startMessageFromRollbackDurationInSec")
            .refused(
                    "V5's reader names its own subscriptions, which are not durable: use a consumer",
                    "subscriptionName",
                    "subscriptionRolePrefix",
                    "subscriptionMode")
            .refusedUnless(
                    ConsumerCryptoFailureAction.FAIL::equals,
                    NO_READER_KEYS,
                    "cryptoKeyReader",
                    "cryptoFailureAction",
                    "messageCrypto",
                    "readerDecryptFailListener")
            .refused("V5's reader has no such setting: use an Exclusive consumer", "readCompacted")
            .refused("V5's reader gets every key: filter by key yourself", "keyHashRanges")
            .refused(
                    "V5's reader keeps the default: use a consumer",
                    "maxPendingChunkedMessage",
                    "autoAckOldestChunkedMessageOnQueueFull",
                    "expireTimeOfIncompleteChunkedMessageMillis");

    private SettingFates() {}
}
