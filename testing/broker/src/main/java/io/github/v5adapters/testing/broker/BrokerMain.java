package io.github.v5adapters.testing.broker;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.pulsar.PulsarStandaloneStarter;

/** The child JVM's entry point: a standalone broker that cannot outlive the process that started it. */
final class BrokerMain {
    static final String CONF_FILE = "standalone.conf";
    static final String READY_FILE = "ready";

    private BrokerMain() {}

    public static void main(String[] args) {
        Thread watchdog = new Thread(BrokerMain::haltWithParent, "parent-watchdog");
        watchdog.setDaemon(true);
        watchdog.start();
        try {
            new PulsarStandaloneStarter(new String[] {"-c", CONF_FILE, "-nfw", "-nss"}).start();
            Files.createFile(Path.of(READY_FILE));
        } catch (Exception | LinkageError e) {
            Thread.currentThread().getThreadGroup().uncaughtException(Thread.currentThread(), e);
            Runtime.getRuntime().halt(1);
        }
    }

    /** The parent holds the other end of standard input, so it ends when the parent does, however that happens. */
    private static void haltWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println("Lost the parent process: " + e);
        }
        Runtime.getRuntime().halt(0);
    }
}
