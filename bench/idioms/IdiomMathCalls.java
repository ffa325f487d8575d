import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Sines, logarithms, the remainder of doubles, and long arithmetic that checks for overflow. */
public final class IdiomMathCalls implements LongSupplier {
    private static final int SAMPLES = 500;
    private static final int ORDERS = 4_000;
    private static final int PASSES = 250;

    private final double[] times = new double[SAMPLES];
    private final long[] prices = new long[ORDERS];
    private final long[] quantities = new long[ORDERS];

    public IdiomMathCalls() {
        Random random = new Random(310);
        Arrays.setAll(times, i -> 0.01 + random.nextDouble() * 10);
        Arrays.setAll(prices, i -> random.nextInt(1_000_000));
        Arrays.setAll(quantities, i -> random.nextInt(10_000));
    }

    @Override
    public long getAsLong() {
        double real = 0;
        long exact = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            real += sumOfSines(times, 1 + pass * 0.02);
            real += sumOfLogs(times, pass);
            real += sumOfRemainders(times, 0.7 + pass * 0.001);
            exact = exact * 31 + invoice(prices, quantities, pass) % 1_000_000_007L;
        }
        // Sines and logarithms may differ between VMs in their last bit.
        return exact * 31 + Math.round(real * 10);
    }

    private static double sumOfSines(double[] times, double frequency) {
        double sum = 0;
        for (double time : times) {
            sum += Math.sin(time * frequency);
        }
        return sum;
    }

    private static double sumOfLogs(double[] values, double bias) {
        double sum = 0;
        for (double value : values) {
            sum += Math.log(value + bias);
        }
        return sum;
    }

    private static double sumOfRemainders(double[] times, double period) {
        double sum = 0;
        for (double time : times) {
            sum += time % period;
        }
        return sum;
    }

    private static long invoice(long[] prices, long[] quantities, long fee) {
        long total = 0;
        for (int i = 0; i < prices.length; i++) {
            total = Math.addExact(total, Math.multiplyExact(Math.addExact(prices[i], fee), quantities[i]));
        }
        return total;
    }
}
