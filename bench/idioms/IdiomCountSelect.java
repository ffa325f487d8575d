import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Conditional counts and selects over random data: matching bytes, values above a limit, clamping and picking. */
public final class IdiomCountSelect implements LongSupplier {
    private static final int LENGTH = 4_000;
    private static final int PASSES = 600;

    private final byte[] text = new byte[LENGTH];
    private final int[] readings = new int[LENGTH];
    private final int[] fallbacks = new int[LENGTH];
    private final int[] clamped = new int[LENGTH];
    private final int[] picked = new int[LENGTH];

    public IdiomCountSelect() {
        Random random = new Random(305);
        random.nextBytes(text);
        Arrays.setAll(readings, i -> random.nextInt(4_000) - 2_000);
        Arrays.setAll(fallbacks, i -> random.nextInt(1_000));
    }

    @Override
    public long getAsLong() {
        long sum = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            sum = sum * 31 + count(text, (byte) pass);
            clamp(clamped, readings, pass - 1_500, 1_500 - pass);
            pick(picked, clamped, fallbacks);
            sum = sum * 31 + countAbove(picked, 200 + pass);
        }
        return sum * 31 + Arrays.hashCode(picked);
    }

    private static int count(byte[] text, byte wanted) {
        int count = 0;
        for (byte b : text) {
            if (b == wanted) {
                count++;
            }
        }
        return count;
    }

    private static void clamp(int[] to, int[] from, int low, int high) {
        for (int i = 0; i < from.length; i++) {
            to[i] = Math.min(Math.max(from[i], low), high);
        }
    }

    private static void pick(int[] to, int[] preferred, int[] fallbacks) {
        for (int i = 0; i < to.length; i++) {
            int first = preferred[i];
            int second = fallbacks[i];
            to[i] = first >= 0 ? first : second;
        }
    }

    private static int countAbove(int[] values, int limit) {
        int count = 0;
        for (int value : values) {
            count += value > limit ? 1 : 0;
        }
        return count;
    }
}
