package io.github.v5adapters.flink;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.Serial;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

/** Tells a test what its job sees after a {@code keyBy}. The job's copies share the test's findings. */
public final class Observer extends KeyedProcessFunction<String, Integer, Integer> {
    @Serial
    private static final long serialVersionUID = 1;

    private static final Map<UUID, Findings> FINDINGS = new ConcurrentHashMap<>();

    private final UUID id = UUID.randomUUID();
    private transient ValueState<Integer> last;

    private static final class Findings {
        final Queue<Integer> seen = new ConcurrentLinkedQueue<>();
        final Queue<Integer> late = new ConcurrentLinkedQueue<>();
        final Queue<Integer> outOfOrder = new ConcurrentLinkedQueue<>();
        final AtomicLong lastTimer = new AtomicLong(Long.MIN_VALUE);
        volatile boolean isSlow;
    }

    public static Observer of(DataStream<Integer> numbers) {
        Observer observer = new Observer();
        numbers.keyBy(Click::keyOf, Types.STRING).process(observer).uid("observer");
        return observer;
    }

    public List<Integer> seen() {
        return findings().seen.stream().sorted().toList();
    }

    public int count() {
        return findings().seen.size();
    }

    public List<Integer> late() {
        return List.copyOf(findings().late);
    }

    /** Returns the numbers that came after a higher or equal one of their key, as Flink's state has it. */
    public List<Integer> outOfOrder() {
        return List.copyOf(findings().outOfOrder);
    }

    /** From now on each number takes a millisecond, so that records queue up before it. */
    public void slowDown() {
        findings().isSlow = true;
    }

    /** Each number sets a timer for its event time. */
    public long lastTimer() {
        return findings().lastTimer.get();
    }

    @Override
    public void open(OpenContext context) {
        last = getRuntimeContext().getState(new ValueStateDescriptor<>("last", Types.INT));
    }

    @Override
    public void processElement(Integer number, Context context, Collector<Integer> out) throws IOException {
        Findings findings = findings();
        if (findings.isSlow) {
            LockSupport.parkNanos(MILLISECONDS.toNanos(1));
        }
        if (context.timestamp() <= context.timerService().currentWatermark()) {
            findings.late.add(number);
        }
        if (last.value() != null && last.value() >= number) {
            findings.outOfOrder.add(number);
        }
        last.update(number);
        context.timerService().registerEventTimeTimer(context.timestamp());
        findings.seen.add(number);
    }

    @Override
    public void onTimer(long time, OnTimerContext context, Collector<Integer> out) {
        findings().lastTimer.accumulateAndGet(time, Math::max);
    }

    private Findings findings() {
        return FINDINGS.computeIfAbsent(id, first -> new Findings());
    }
}
