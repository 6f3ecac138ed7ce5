package io.github.v5adapters.it.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
    @Test
    void findsALostRecordAndAnOvertakenOneButNoFaultInARedelivery(@TempDir Path folder) throws Exception {
        Ledger ledger = new Ledger(folder.resolve("ledger"), 3 * Ledger.KEYS);
        Ledger ofAnotherProcess = new Ledger(folder.resolve("ledger"), 3 * Ledger.KEYS);
        for (int record : new int[] {0, 2 * Ledger.KEYS, 0, Ledger.KEYS}) {
            ledger.mark(record, Ledger.ACKNOWLEDGED);
            ofAnotherProcess.delivered(record);
            ofAnotherProcess.finished(record);
        }
        ledger.mark(7, Ledger.ACKNOWLEDGED);

        assertThat(ledger.where(Ledger.ACKNOWLEDGED, Ledger.FINISHED)).containsExactly(7);
        assertThat(ledger.where(Ledger.OVERTAKEN, 0)).containsExactly(Ledger.KEYS);
        assertThat(ledger.redeliveries()).isOne();
    }
}
