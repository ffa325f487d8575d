import java.util.Random;
import java.util.function.LongSupplier;

/** Integer reductions: a sum, a maximum, two dot products and the population count of an intersection. */
public final class IdiomReductions implements LongSupplier {
    private static final int LENGTH = 2_048;
    private static final int PASSES = 2_000;

    private final int[] initialValues = new int[LENGTH];
    private final int[] weights = new int[LENGTH];
    private final short[] initialSamples = new short[LENGTH];
    private final short[] taps = new short[LENGTH];
    private final long[] initialBits = new long[LENGTH];
    private final long[] filter = new long[LENGTH];

    public IdiomReductions() {
        Random random = new Random(304);
        for (int i = 0; i < LENGTH; i++) {
            initialValues[i] = random.nextInt();
            weights[i] = random.nextInt();
            initialSamples[i] = (short) random.nextInt();
            taps[i] = (short) random.nextInt();
            initialBits[i] = random.nextLong();
            filter[i] = random.nextLong();
        }
    }

    @Override
    public long getAsLong() {
        int[] values = initialValues.clone();
        short[] samples = initialSamples.clone();
        long[] bits = initialBits.clone();
        long result = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            result = result * 31 + sum(values);
            result = result * 31 + max(values);
            result = result * 31 + dot(values, weights);
            result = result * 31 + dot(samples, taps);
            result = result * 31 + commonBits(bits, filter);
            // Each pass changes the next one's input.
            values[pass % LENGTH] = (int) result;
            samples[pass % LENGTH] = (short) result;
            bits[pass % LENGTH] = result;
        }
        return result;
    }

    private static int sum(int[] values) {
        int sum = 0;
        for (int value : values) {
            sum += value;
        }
        return sum;
    }

    private static int max(int[] values) {
        int max = Integer.MIN_VALUE;
        for (int value : values) {
            max = Math.max(max, value);
        }
        return max;
    }

    private static int dot(int[] a, int[] b) {
        int sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return sum;
    }

    private static int dot(short[] a, short[] b) {
        int sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return sum;
    }

    private static int commonBits(long[] a, long[] b) {
        int count = 0;
        for (int i = 0; i < a.length; i++) {
            count += Long.bitCount(a[i] & b[i]);
        }
        return count;
    }
}
