package io.github.v5adapters.it;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.LoggerFactory;

/** Collects what this JVM logs while it is open, with attributes and stack traces. */
public final class Logs extends AppenderBase<ILoggingEvent> implements AutoCloseable {
    private record Line(String thread, String text) {}

    private final Logger root = (Logger) LoggerFactory.getLogger(org.slf4j.Logger.ROOT_LOGGER_NAME);
    private final Queue<Line> lines = new ConcurrentLinkedQueue<>();

    public Logs() {
        start();
        root.addAppender(this);
    }

    public List<String> all() {
        return lines.stream().map(Line::text).toList();
    }

    /** Leaves out what tests on other threads log. */
    public List<String> ofThisThread() {
        String thread = Thread.currentThread().getName();
        return lines.stream()
                .filter(line -> line.thread().equals(thread))
                .map(Line::text)
                .toList();
    }

    @Override
    protected void append(ILoggingEvent event) {
        lines.add(new Line(
                event.getThreadName(),
                event.getFormattedMessage() + " " + event.getKeyValuePairs() + " " + event.getMDCPropertyMap() + " "
                        + ThrowableProxyUtil.asString(event.getThrowableProxy())));
    }

    @Override
    public void close() {
        root.detachAppender(this);
    }
}
