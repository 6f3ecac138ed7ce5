package io.github.v5adapters.client;

import io.github.v5adapters.consumer.ConsumerOptions;
import io.github.v5adapters.consumer.V5ConsumerAdapter;
import io.github.v5adapters.internal.Configurations;
import io.github.v5adapters.resolver.ClientApi;
import io.github.v5adapters.resolver.TopicDomain;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.pulsar.client.api.BatchReceivePolicy;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.ConsumerCryptoFailureAction;
import org.apache.pulsar.client.api.ConsumerInterceptor;
import org.apache.pulsar.client.api.DeadLetterPolicy;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.PulsarClientException.InvalidConfigurationException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;
import org.apache.pulsar.client.impl.ConsumerBuilderImpl;
import org.apache.pulsar.client.impl.PulsarClientImpl;
import org.apache.pulsar.client.impl.conf.ConsumerConfigurationData;
import org.jspecify.annotations.Nullable;

/** Pulsar's own builder, since frameworks cast to it, with a {@code subscribe} that may go to V5. */
final class AdapterConsumerBuilder<T> extends ConsumerBuilderImpl<T> {
    private final PulsarClient adapter;
    private final ClientContext context;

    AdapterConsumerBuilder(PulsarClient adapter, ClientContext context, Schema<T> schema) {
        super((PulsarClientImpl) context.v4, schema);
        this.adapter = adapter;
        this.context = context;
    }

    @Override
    @SuppressWarnings("unchecked") // intercept takes a generic array
    public AdapterConsumerBuilder<T> clone() {
        AdapterConsumerBuilder<T> copy = new AdapterConsumerBuilder<>(adapter, context, getSchema());
        Configurations.copy(Configurations.names(getConf()), getConf().clone(), copy.getConf());
        interceptors().forEach(copy::intercept);
        return copy;
    }

    @Override
    public ConsumerBuilder<T> loadConf(Map<String, Object> config) {
        ConsumerConfigurationData<T> before = getConf();
        super.loadConf(config);
        Configurations.restoreAfterLoad(before, getConf(), config.keySet());
        return this;
    }

    @Override
    public CompletableFuture<Consumer<T>> subscribeAsync() {
        // The builder may change or be used again while the subscribe is under way.
        return context.create(clone()::route, Consumer::closeAsync);
    }

    private CompletableFuture<? extends Consumer<T>> route() throws PulsarClientException {
        ConsumerConfigurationData<T> conf = getConf();
        List<String> topics = conf.getTopicNames().stream().map(String::trim).toList();
        boolean hasInput = !topics.isEmpty() || conf.getTopicsPattern() != null;
        if (!hasInput || isBlank(conf.getSubscriptionName())) {
            return super.subscribeAsync(); // fails as v4 does
        }
        if (resolve(topics) == ClientApi.V4) {
            return context.router.requireNotMigrated(topics).thenCompose(classic -> super.subscribeAsync());
        }
        String subject = "'" + (topics.isEmpty() ? conf.getTopicsPattern() : String.join("', '", topics)) + "'";
        SettingFates.CONSUMER.check(conf, subject, context.warnings);
        checkValues(subject);
        ConsumerOptions<T> options = options();
        boolean latest = conf.getSubscriptionInitialPosition() == SubscriptionInitialPosition.Latest;
        Subscriber<T> subscriber = new Subscriber<>(
                context, getSchema(), options.consumerName(), options.subscription(), latest, this::configure);
        CompletableFuture<V5ConsumerAdapter<T>> subscribed = options.type() == SubscriptionType.Shared
                ? subscriber.queues(topics).thenApply(queues -> V5ConsumerAdapter.ofQueues(adapter, queues, options))
                : subscriber
                        .streams(topics)
                        .thenApply(streams -> V5ConsumerAdapter.ofStreams(adapter, streams, options));
        return subscribed.thenApply(consumer -> {
            context.closeWithClient(consumer::closeAsync, consumer.whenClosed());
            return consumer;
        });
    }

    private ClientApi resolve(List<String> topics) throws PulsarClientException {
        ConsumerConfigurationData<T> conf = getConf();
        if (conf.getTopicsPattern() != null
                && TopicDomain.of(conf.getTopicsPattern().pattern()) == TopicDomain.SCALABLE) {
            return ClientApi.V5; // which refuses it, where v4 would match nothing
        }
        List<String> all = new ArrayList<>(topics);
        DeadLetterPolicy deadLetters = conf.getDeadLetterPolicy();
        if (deadLetters != null && !isBlank(deadLetters.getDeadLetterTopic())) {
            all.add(deadLetters.getDeadLetterTopic());
        }
        return context.router.resolve(all);
    }

    /** Refuses the values that cannot be served, of settings that otherwise can. */
    private void checkValues(String subject) throws InvalidConfigurationException {
        ConsumerConfigurationData<T> conf = getConf();
        SubscriptionType type = conf.getSubscriptionType();
        List<String> refused = new ArrayList<>();
        if (conf.getReceiverQueueSize() == 0) {
            refused.add("receiverQueueSize 0 is refused, because V5 always fetches ahead: use 1.");
        }
        if (conf.getPriorityLevel() != 0 && type != SubscriptionType.Shared) {
            refused.add("priorityLevel is refused, because the consumers of a stream are equals: use Shared.");
        }
        if (conf.isReadCompacted() && (type == SubscriptionType.Shared || type == SubscriptionType.Key_Shared)) {
            refused.add("readCompacted is refused on a " + type + " subscription: use Exclusive or Failover.");
        }
        if (conf.getKeySharedPolicy() != null && type != SubscriptionType.Key_Shared) {
            refused.add("keySharedPolicy is refused on a " + type + " subscription: use Key_Shared.");
        }
        if (conf.getDeadLetterPolicy() != null
                && !isBlank(conf.getDeadLetterPolicy().getRetryLetterTopic())) {
            refused.add("retryLetterTopic is refused, because V5 has no retry topics: use nacks with a backoff.");
        }
        if (!refused.isEmpty()) {
            throw new InvalidConfigurationException(
                    "V5 cannot serve the consumer of " + subject + ". " + String.join(" ", refused));
        }
    }

    @SuppressWarnings("unchecked") // only fields are set, and none by its type argument
    private void configure(Object v5Builder) {
        ConsumerConfigurationData<T> conf = getConf();
        SettingFates.CONSUMER.carry(conf.clone(), v5Builder);
        ConsumerConfigurationData<T> v5 = (ConsumerConfigurationData<T>) Configurations.of(v5Builder);
        v5.setReceiverQueueSize(conf.getReceiverQueueSize());
        v5.setPriorityLevel(conf.getPriorityLevel());
        v5.setReadCompacted(conf.isReadCompacted());
        v5.setCryptoFailureAction(withholdsUndecrypted() ? ConsumerCryptoFailureAction.CONSUME : cryptoFailureAction());
        v5.setNegativeAckRedeliveryDelayMicros(0); // the adapter has waited already
    }

    /** With FAIL, V5 skips a message that it cannot decrypt, and the next cumulative ack would cover it. */
    private boolean withholdsUndecrypted() {
        return getConf().getSubscriptionType() != SubscriptionType.Shared
                && cryptoFailureAction() == ConsumerCryptoFailureAction.FAIL;
    }

    private ConsumerCryptoFailureAction cryptoFailureAction() {
        return Objects.requireNonNullElse(getConf().getCryptoFailureAction(), ConsumerCryptoFailureAction.FAIL);
    }

    private ConsumerOptions<T> options() {
        ConsumerConfigurationData<T> conf = getConf();
        long nackDelayMillis = TimeUnit.MICROSECONDS.toMillis(conf.getNegativeAckRedeliveryDelayMicros());
        return new ConsumerOptions<>(
                conf.getSubscriptionName(),
                isBlank(conf.getConsumerName()) ? Subscriber.randomName() : conf.getConsumerName(),
                conf.getSubscriptionType(),
                batchPolicy(),
                Objects.requireNonNullElse(conf.getNegativeAckRedeliveryBackoff(), count -> nackDelayMillis),
                Duration.ofMillis(conf.getAckTimeoutMillis()),
                Duration.ofMillis(Math.max(1, conf.getTickDurationMillis())),
                Objects.requireNonNullElse(conf.getAckTimeoutRedeliveryBackoff(), count -> 0),
                conf.getDeadLetterPolicy(),
                conf.getMessageListener(),
                conf.getMessageListenerExecutor(),
                interceptors(),
                conf.isStartPaused(),
                withholdsUndecrypted(),
                Thread.currentThread().getContextClassLoader());
    }

    /** As in v4, a batch with no limit on its messages holds at most a receiver queue of them. */
    private BatchReceivePolicy batchPolicy() {
        BatchReceivePolicy given =
                Objects.requireNonNullElse(getConf().getBatchReceivePolicy(), BatchReceivePolicy.DEFAULT_POLICY);
        return BatchReceivePolicy.builder()
                .maxNumMessages(
                        given.getMaxNumMessages() > 0
                                ? given.getMaxNumMessages()
                                : getConf().getReceiverQueueSize())
                .maxNumBytes(given.getMaxNumBytes())
                .timeout(Math.toIntExact(given.getTimeoutMs()), TimeUnit.MILLISECONDS)
                .messagesFromMultiTopicsEnabled(given.isMessagesFromMultiTopicsEnabled())
                .build();
    }

    private List<ConsumerInterceptor<T>> interceptors() {
        return getInterceptorList() == null ? List.of() : getInterceptorList();
    }

    private static boolean isBlank(@Nullable String text) {
        return text == null || text.isBlank();
    }
}
