package io.github.v5adapters.it.faults;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.stream.IntStream;

/**
 * What has happened to each numbered record. It is a file mapped into every process of the run, so it outlives a {@code
 * kill -9}. Any thread may call it.
 */
final class Ledger {
    static final int KEYS = 1024;

    static final int ACKNOWLEDGED = 1;
    static final int SEND_FAILED = 2;
    static final int DELIVERED = 4;
    static final int FINISHED = 8;

    /** Its first delivery came after that of a later record of its key. */
    static final int OVERTAKEN = 16;

    private static final VarHandle INT = MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.nativeOrder());

    // The file is an array of ints: two counters, the highest delivered record of each key, and each record's flags.
    private static final int FINISHED_COUNT = 0;
    private static final int REDELIVERY_COUNT = 1;
    private static final int HIGHEST_OF_KEY = 2;
    private static final int FLAGS = HIGHEST_OF_KEY + KEYS;

    private final ByteBuffer file;
    private final int records;

    Ledger(Path path, int records) throws IOException {
        this.records = records;
        try (FileChannel channel = FileChannel.open(path, CREATE, READ, WRITE)) {
            file = channel.map(FileChannel.MapMode.READ_WRITE, 0, (long) (FLAGS + records) * Integer.BYTES);
        }
    }

    static String keyOf(int record) {
        return "k" + record % KEYS;
    }

    /** Sets a flag, and returns whether it is new. */
    boolean mark(int record, int flag) {
        return ((int) INT.getAndBitwiseOr(file, (FLAGS + record) * Integer.BYTES, flag) & flag) == 0;
    }

    void delivered(int record) {
        if (has(record, DELIVERED)) {
            INT.getAndAdd(file, REDELIVERY_COUNT * Integer.BYTES, 1);
            return;
        }
        int slot = HIGHEST_OF_KEY + record % KEYS;
        int highest;
        do {
            highest = get(slot);
        } while (highest < record && !INT.compareAndSet(file, slot * Integer.BYTES, highest, record));
        // After a broker restart, two consumers can be at the same record. The one that is ahead has marked it.
        if (mark(record, DELIVERED) && highest > record) {
            mark(record, OVERTAKEN);
        }
    }

    void finished(int record) {
        if (mark(record, FINISHED)) {
            INT.getAndAdd(file, FINISHED_COUNT * Integer.BYTES, 1);
        }
    }

    /** A kill can leave this count one short, so it paces the run and judges nothing. */
    int aboutFinished() {
        return get(FINISHED_COUNT);
    }

    int redeliveries() {
        return get(REDELIVERY_COUNT);
    }

    /** Returns the records that have all of the first flags and none of the second. */
    IntStream where(int all, int none) {
        return IntStream.range(0, records).filter(record -> (get(FLAGS + record) & (all | none)) == all);
    }

    private boolean has(int record, int flag) {
        return (get(FLAGS + record) & flag) != 0;
    }

    private int get(int slot) {
        return (int) INT.getVolatile(file, slot * Integer.BYTES);
    }
}
