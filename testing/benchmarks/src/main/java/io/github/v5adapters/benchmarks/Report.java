package io.github.v5adapters.benchmarks;

import java.io.PrintStream;
import java.math.BigDecimal;
import java.math.MathContext;

/** Prints figures as they come: the median of the rounds and, in brackets, the lowest and the highest. */
final class Report {
    private static final MathContext DIGITS = new MathContext(3);

    private final PrintStream out;

    Report(PrintStream out) {
        this.out = out;
    }

    void machine() {
        out.printf(
                "%s %s, %s %s, %d processors%nEach figure is the median of its rounds [lowest, highest].%n",
                System.getProperty("java.vm.name"),
                Runtime.version(),
                System.getProperty("os.name"),
                System.getProperty("os.arch"),
                Runtime.getRuntime().availableProcessors());
    }

    void section(String title) {
        out.printf("%n%s%n", title);
    }

    void figure(String label, Samples samples) {
        print(label, samples, "");
    }

    void figure(String label, Samples samples, Goal goal) {
        print(label, samples, goal.text() + ": " + goal.verdict(samples));
    }

    static BigDecimal round(double value) {
        return BigDecimal.valueOf(value).round(DIGITS);
    }

    static String number(double value) {
        return round(value).stripTrailingZeros().toPlainString();
    }

    private void print(String label, Samples samples, String remark) {
        String spread = "[" + number(samples.min()) + ", " + number(samples.max()) + "]";
        out.println("  %-52s %9s  %-22s %s"
                .formatted(label, number(samples.median()), spread, remark)
                .stripTrailing());
    }
}
