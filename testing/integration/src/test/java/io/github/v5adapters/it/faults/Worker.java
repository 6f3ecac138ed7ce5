package io.github.v5adapters.it.faults;

import io.github.v5adapters.client.V5ClientAdapter;
import io.github.v5adapters.it.faults.Input.Item;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.apache.pulsar.client.api.PulsarClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One consumer of the fault run. It keeps some records open, and finishes them in random order. Now and then it stops in
 * the middle of the stream and subscribes again, since a fault often finds it idle.
 */
final class Worker implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
    private static final int WINDOW = 32;
    private static final int MOST_RECORDS_BETWEEN_RESTARTS = 40_000;

    private final CompletableFuture<Input> stopping = new CompletableFuture<>();
    private final FutureTask<Void> loop;

    Worker(Input.Kind kind, V5ClientAdapter client, String topic, Ledger ledger, long seed) {
        loop = new FutureTask<>(() -> {
            Random random = new Random(seed);
            for (Input input; (input = subscribe(kind, client, topic)) != null; ) {
                try (AutoCloseable consumer = input.consumer()) {
                    consume(input, ledger, random);
                }
            }
            return null;
        });
        new Thread(loop, "worker").start();
    }

    /** A worker in a process of its own, which lives until it is killed or its parent ends. */
    public static void main(String[] args) throws Exception {
        V5ClientAdapter client = V5ClientAdapter.create(PulsarClient.builder().serviceUrl(args[0]));
        Ledger ledger = new Ledger(Path.of(args[2]), Integer.parseInt(args[3]));
        var unused = new Worker(Input.Kind.valueOf(args[4]), client, args[1], ledger, Long.parseLong(args[5]));
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }

    /** Stops with the open records unfinished, and throws if the worker has failed. */
    @Override
    public void close() throws ExecutionException {
        stopping.complete(null);
        try {
            loop.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Tries until it succeeds, as a runtime would. Returns null if it is stopped first. */
    private Input subscribe(Input.Kind kind, V5ClientAdapter client, String topic) throws Exception {
        while (!stopping.isDone()) {
            CompletableFuture<Input> subscribing = Input.subscribe(kind, client, topic);
            try {
                Input input =
                        (Input) CompletableFuture.anyOf(subscribing, stopping).get();
                if (input == null) {
                    var unused = subscribing.thenAcceptAsync(Worker::closeLate);
                }
                return input;
            } catch (ExecutionException e) {
                LOG.warn("Subscribing again after {}", e.getCause().toString());
            }
        }
        return null;
    }

    private static void closeLate(Input input) {
        try {
            input.consumer().close();
        } catch (Exception e) {
            LOG.warn("A consumer that came too late did not close", e);
        }
    }

    private void consume(Input input, Ledger ledger, Random random) throws Exception {
        List<Item> open = new ArrayList<>();
        int untilRestart = 1 + random.nextInt(MOST_RECORDS_BETWEEN_RESTARTS);
        while (untilRestart > 0 && !stopping.isDone()) {
            Item item = input.poll().call();
            if (item != null) {
                untilRestart--;
                ledger.delivered(item.number());
                open.add(item);
            }
            while (open.size() > (item == null ? 0 : WINDOW)) {
                Collections.swap(open, random.nextInt(open.size()), open.size() - 1);
                Item finished = open.remove(open.size() - 1);
                ledger.finished(finished.number());
                finished.complete().run();
            }
        }
    }
}
