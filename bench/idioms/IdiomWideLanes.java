import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Element-wise loops over ints and longs, one of which widens bytes and one ints. */
public final class IdiomWideLanes implements LongSupplier {
    private static final int LENGTH = 1_500;
    private static final int PASSES = 3_000;

    private final byte[] bytes = new byte[LENGTH];
    private final int[] steps = new int[LENGTH + 1];

    public IdiomWideLanes() {
        Random random = new Random(302);
        random.nextBytes(bytes);
        Arrays.setAll(steps, i -> random.nextInt());
    }

    @Override
    public long getAsLong() {
        int[] ints = new int[LENGTH];
        long[] longs = new long[LENGTH];
        long sum = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            scaleAndStep(ints, steps);
            addUnsigned(ints, bytes);
            accumulate(longs, ints);
            scramble(longs);
            sum = sum * 31 + longs[pass % LENGTH];
        }
        return sum * 31 + Arrays.hashCode(longs);
    }

    private static void scaleAndStep(int[] values, int[] steps) {
        for (int i = 0; i < values.length; i++) {
            values[i] = values[i] * 3 + steps[i + 1];
        }
    }

    private static void addUnsigned(int[] values, byte[] bytes) {
        for (int i = 0; i < values.length; i++) {
            values[i] += bytes[i] & 0xff;
        }
    }

    private static void accumulate(long[] totals, int[] values) {
        for (int i = 0; i < totals.length; i++) {
            totals[i] += values[i];
        }
    }

    private static void scramble(long[] values) {
        for (int i = 0; i < values.length; i++) {
            long x = values[i] ^ (values[i] << 13);
            values[i] = x ^ (x >>> 7);
        }
    }
}
