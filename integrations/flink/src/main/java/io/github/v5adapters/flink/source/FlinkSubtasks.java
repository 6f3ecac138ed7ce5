package io.github.v5adapters.flink.source;

import java.io.Serial;
import java.lang.reflect.Method;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.runtime.source.event.SourceEventWrapper;
import org.apache.flink.util.FlinkRuntimeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The readers, as Flink's coordinator reaches them. */
final class FlinkSubtasks implements Subtasks {
    private static final Logger LOG = LoggerFactory.getLogger(FlinkSubtasks.class);

    /**
     * An event that a task need not get once it has stopped. Flink would fail the job over for any other, and that error
     * would take the place of the task's own.
     */
    private static final class Advice extends SourceEventWrapper {
        @Serial
        private static final long serialVersionUID = 1;

        Advice(SourceEvent event) {
            super(event);
        }

        @Override
        public boolean isLossTolerant() {
            return true;
        }
    }

    private final SplitEnumeratorContext<SegmentSplit> context;
    private final Method send;

    FlinkSubtasks(SplitEnumeratorContext<SegmentSplit> context) {
        this.context = context;
        try {
            send = context.getClass()
                    .getDeclaredMethod("sendEventToSourceOperatorIfTaskReady", int.class, OperatorEvent.class);
        } catch (NoSuchMethodException e) {
            throw FlinkOperator.lacks(context.getClass(), "sendEventToSourceOperatorIfTaskReady", e);
        }
        send.setAccessible(true);
    }

    @Override
    public int count() {
        return context.currentParallelism();
    }

    @Override
    public boolean isRegistered(int reader) {
        return context.registeredReadersOfAttempts().containsKey(reader);
    }

    @Override
    public void assign(int reader, SegmentSplit split) {
        LOG.info("Subtask {} reads {}", reader, split);
        context.assignSplit(split, reader);
    }

    @Override
    public void tell(int reader, SourceEvent event) {
        try {
            send.invoke(context, reader, new Advice(event));
        } catch (ReflectiveOperationException e) {
            throw new FlinkRuntimeException("Cannot send " + event + " to subtask " + reader, e);
        }
    }

    @Override
    public void signalEnd(int reader) {
        context.signalNoMoreSplits(reader);
    }
}
