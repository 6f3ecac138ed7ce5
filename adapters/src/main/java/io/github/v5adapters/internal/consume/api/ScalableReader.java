package io.github.v5adapters.internal.consume.api;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.github.v5adapters.internal.consume.input.Input;
import io.github.v5adapters.internal.consume.input.Start;
import io.github.v5adapters.internal.id.ReaderPosition;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.pulsar.client.api.BatchReceivePolicy;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerCryptoFailureAction;
import org.apache.pulsar.client.api.KeySharedPolicy;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.MessageId;
import org.apache.pulsar.client.api.MessageListener;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Reader;
import org.apache.pulsar.client.api.ReaderDecryptFailListener;
import org.apache.pulsar.client.api.ReaderListener;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.TopicMessageId;
import org.apache.pulsar.client.impl.ReaderInterceptorUtil;
import org.apache.pulsar.client.impl.conf.ConsumerConfigurationData;
import org.apache.pulsar.client.impl.conf.ReaderConfigurationData;
import org.jspecify.annotations.Nullable;

/** A v4 reader on segments. As in v4, it is a consumer that acknowledges what it hands out. Any thread may call it. */
public final class ScalableReader<T> implements Reader<T> {
    private final ScalableConsumer<T> consumer;
    private final List<Input> inputs;

    @SuppressWarnings("serial") // Pulsar's listeners are Serializable, and these are never stored
    private ScalableReader(Subscriber subscriber, ReaderConfigurationData<T> given, Schema<T> schema)
            throws PulsarClientException {
        ConsumerConfigurationData<T> conf = consumerSettings(given);
        ReaderListener<T> listener = given.getReaderListener();
        if (listener != null) {
            conf.setMessageListener(new Listener(listener));
        }
        ReaderDecryptFailListener<T> undecrypted = given.getReaderDecryptFailListener();
        if (undecrypted != null) {
            conf.setDecryptFailListener((self, message) -> {
                undecrypted.received(this, message);
                acknowledged(message);
            });
        }
        long rollback = given.getStartMessageFromRollbackDurationInSec();
        Start start = new Start(
                given.getSubscriptionInitialPosition(),
                rollback > 0 ? MessageId.earliest : given.getStartMessageId(),
                rollback,
                null);
        inputs = subscriber.inputs(conf);
        if (start.id() instanceof ReaderPosition position
                && inputs.stream().map(Input::name).allMatch(topic -> position.on(topic) == null)) {
            throw new PulsarClientException.NotAllowedException("The " + position + " names none of "
                    + given.getTopicNames() + ": use a position that a reader of these topics gave.");
        }
        consumer = subscriber.create(
                conf,
                schema,
                start,
                inputs,
                ReaderInterceptorUtil.convertToConsumerInterceptors(this, given.getReaderInterceptorList()));
    }

    public static <T> CompletableFuture<ScalableReader<T>> create(
            Subscriber subscriber, ReaderConfigurationData<T> conf, Schema<T> schema) throws PulsarClientException {
        MessageId id = conf.getStartMessageId();
        if (conf.getStartMessageFromRollbackDurationInSec() > 0 && id != null && !MessageId.earliest.equals(id)) {
            throw new IllegalArgumentException("Both startMessageId and a rollback duration are set: keep one.");
        }
        if (conf.getReaderDecryptFailListener() != null
                && (conf.getReaderListener() == null || conf.getCryptoFailureAction() != null)) {
            throw new IllegalArgumentException(
                    "readerDecryptFailListener needs a readerListener, and no cryptoFailureAction.");
        }
        ScalableReader<T> reader = new ScalableReader<>(subscriber, conf, schema);
        return reader.consumer.start(reader.inputs).thenApply(started -> reader);
    }

    /** Completes when the reader has closed. */
    public CompletableFuture<?> whenClosed() {
        return consumer.whenClosed();
    }

    /** Returns where it stands in every segment. It does so after it has closed too. */
    public MessageId position() {
        return consumer.position();
    }

    public List<MessageId> oldestNeeded() {
        return consumer.position().firstEntries();
    }

    public CompletableFuture<Boolean> isCaughtUp() {
        return consumer.isCaughtUp();
    }

    @Override
    public String getTopic() {
        return consumer.getTopic();
    }

    @Override
    public Message<T> readNext() throws PulsarClientException {
        return acknowledged(consumer.receive());
    }

    @Override
    public @Nullable Message<T> readNext(int timeout, TimeUnit unit) throws PulsarClientException {
        Message<T> message = consumer.receive(timeout, unit);
        return message == null ? null : acknowledged(message);
    }

    /** Returns the receive's own future, which loses no message when it is given up. */
    @Override
    public CompletableFuture<Message<T>> readNextAsync() {
        CompletableFuture<Message<T>> receive = consumer.receiveAsync();
        var unused = receive.thenAccept(this::acknowledged);
        return receive;
    }

    @Override
    public boolean hasMessageAvailable() throws PulsarClientException {
        return consumer.hasMessageAvailable();
    }

    @Override
    public CompletableFuture<Boolean> hasMessageAvailableAsync() {
        return consumer.hasMessageAvailableAsync();
    }

    @Override
    public boolean hasReachedEndOfTopic() {
        return consumer.hasReachedEndOfTopic();
    }

    @Override
    public boolean isConnected() {
        return consumer.isConnected();
    }

    @Override
    public void seek(MessageId id) throws PulsarClientException {
        consumer.seek(id);
    }

    @Override
    public CompletableFuture<Void> seekAsync(MessageId id) {
        return consumer.seekAsync(id);
    }

    @Override
    public void seek(long timestamp) throws PulsarClientException {
        consumer.seek(timestamp);
    }

    @Override
    public CompletableFuture<Void> seekAsync(long timestamp) {
        return consumer.seekAsync(timestamp);
    }

    @Override
    public void seek(Function<String, Object> targets) throws PulsarClientException {
        consumer.seek(targets);
    }

    @Override
    public CompletableFuture<Void> seekAsync(Function<String, Object> targets) {
        return consumer.seekAsync(targets);
    }

    @Override
    public List<TopicMessageId> getLastMessageIds() throws PulsarClientException {
        return consumer.getLastMessageIds();
    }

    @Override
    public CompletableFuture<List<TopicMessageId>> getLastMessageIdsAsync() {
        return consumer.getLastMessageIdsAsync();
    }

    @Override
    public void close() throws PulsarClientException {
        consumer.close();
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        return consumer.closeAsync();
    }

    private Message<T> acknowledged(Message<T> message) {
        var unused = consumer.acknowledgeCumulativeAsync(message);
        return message;
    }

    private static <T> ConsumerConfigurationData<T> consumerSettings(ReaderConfigurationData<T> reader) {
        ConsumerConfigurationData<T> conf = new ConsumerConfigurationData<>();
        conf.getTopicNames().addAll(reader.getTopicNames());
        String prefix = reader.getSubscriptionRolePrefix();
        String name = reader.getSubscriptionName();
        conf.setSubscriptionName(
                name != null && !name.isBlank()
                        ? name
                        : (prefix == null || prefix.isBlank() ? "" : prefix + "-") + "reader-"
                                + HexFormat.of()
                                        .toHexDigits(ThreadLocalRandom.current().nextLong()));
        conf.setSubscriptionMode(reader.getSubscriptionMode());
        conf.setConsumerName(reader.getReaderName());
        conf.setReceiverQueueSize(reader.getReceiverQueueSize());
        conf.setBatchReceivePolicy(BatchReceivePolicy.builder()
                .timeout(0, MILLISECONDS)
                .maxNumBytes(1)
                .build());
        conf.setReadCompacted(reader.isReadCompacted());
        conf.setResetIncludeHead(reader.isResetIncludeHead());
        conf.setPoolMessages(reader.isPoolMessages());
        conf.setAutoUpdatePartitions(reader.isAutoUpdatePartitions());
        conf.setAutoUpdatePartitionsIntervalSeconds(reader.getAutoUpdatePartitionsIntervalSeconds());
        conf.setMaxPendingChunkedMessage(reader.getMaxPendingChunkedMessage());
        conf.setAutoAckOldestChunkedMessageOnQueueFull(reader.isAutoAckOldestChunkedMessageOnQueueFull());
        conf.setExpireTimeOfIncompleteChunkedMessageMillis(reader.getExpireTimeOfIncompleteChunkedMessageMillis());
        conf.setCryptoKeyReader(reader.getCryptoKeyReader());
        conf.setMessageCrypto(reader.getMessageCrypto());
        if (reader.getReaderDecryptFailListener() == null) {
            conf.setCryptoFailureAction(
                    requireNonNullElse(reader.getCryptoFailureAction(), ConsumerCryptoFailureAction.FAIL));
        }
        if (reader.getKeyHashRanges() != null) {
            conf.setKeySharedPolicy(KeySharedPolicy.stickyHashRange().ranges(reader.getKeyHashRanges()));
        }
        return conf;
    }

    @SuppressWarnings("serial") // never stored
    private final class Listener implements MessageListener<T> {
        private final ReaderListener<T> listener;

        Listener(ReaderListener<T> listener) {
            this.listener = listener;
        }

        @Override
        public void received(Consumer<T> self, Message<T> message) {
            try {
                listener.received(ScalableReader.this, message);
            } finally {
                acknowledged(message);
            }
        }

        @Override
        public void reachedEndOfTopic(Consumer<T> self) {
            listener.reachedEndOfTopic(ScalableReader.this);
        }
    }
}
