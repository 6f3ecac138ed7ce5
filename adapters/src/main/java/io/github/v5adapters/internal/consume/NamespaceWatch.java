package io.github.v5adapters.internal.consume;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.github.v5adapters.internal.wire.Scope;
import io.github.v5adapters.internal.wire.Session;
import io.github.v5adapters.internal.wire.Wire;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.apache.pulsar.client.impl.ClientCnx;
import org.apache.pulsar.client.impl.ScalableTopicsWatcherSession;
import org.apache.pulsar.common.api.proto.BaseCommand;
import org.apache.pulsar.common.naming.TopicName;

/** Follows the scalable topics whose names match a pattern. The broker pushes each change, so nothing is polled. */
public final class NamespaceWatch extends Session<Set<String>> implements ScalableTopicsWatcherSession {
    private final Pattern pattern;
    private final String namespace;

    /** V5 counts its own ids up from 1 on the same connections. */
    private final long id = ThreadLocalRandom.current().nextLong(1L << 40, Long.MAX_VALUE);

    private final Set<String> matching = ConcurrentHashMap.newKeySet();

    NamespaceWatch(Scope scope, Pattern pattern, java.util.function.Consumer<Set<String>> listener) {
        super(scope, listener);
        this.pattern = pattern;
        namespace = TopicName.get(pattern.pattern()).getNamespace();
    }

    /** Asks once. */
    public static CompletableFuture<Set<String>> fetch(Scope scope, Pattern pattern) {
        CompletableFuture<Set<String>> first = new CompletableFuture<>();
        NamespaceWatch once = new NamespaceWatch(scope, pattern, first::complete);
        return once.start().thenCompose(started -> first).whenComplete((names, failure) -> {
            var unused = once.close();
        });
    }

    /** Returns a valid name in a pattern's namespace, for look-ups. No such topic is made. */
    public static String anyTopicOf(Pattern pattern) {
        return "topic://" + TopicName.get(pattern.pattern()).getNamespace() + "/pattern";
    }

    @Override
    protected CompletableFuture<ClientCnx> connect() {
        return client.getLookup().isBinaryProtoLookupService()
                ? client.getAnyBrokerProxyConnection()
                : client.getConnection(anyTopicOf(pattern));
    }

    @Override
    protected void join(ClientCnx cnx) {
        cnx.registerScalableTopicsWatcher(id, this);
        BaseCommand watch = Wire.command(BaseCommand.Type.WATCH_SCALABLE_TOPICS);
        watch.setWatchScalableTopics().setWatchId(id).setNamespace(namespace);
        Wire.write(cnx, watch);
    }

    @Override
    protected CompletableFuture<?> leave(ClientCnx cnx) {
        cnx.removeScalableTopicsWatcher(id);
        BaseCommand close = Wire.command(BaseCommand.Type.WATCH_SCALABLE_TOPICS_CLOSE);
        close.setWatchScalableTopicsClose().setWatchId(id);
        Wire.write(cnx, close);
        return completedFuture(true);
    }

    @Override
    public void onSnapshot(List<String> topics) {
        matching.clear();
        onDiff(topics, List.of());
    }

    @Override
    public void onDiff(List<String> added, List<String> removed) {
        removed.forEach(matching::remove);
        added.stream().filter(pattern.asMatchPredicate()).forEach(matching::add);
        update(Set.copyOf(matching));
    }

    @Override
    public String toString() {
        return "the watch of the pattern '" + pattern + "'";
    }
}
