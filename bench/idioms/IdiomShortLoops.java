import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Loops that could use vectors but run only one to twelve times, so that their set-up is what counts. */
public final class IdiomShortLoops implements LongSupplier {
    private static final int ROWS = 500;
    private static final int MAX_LENGTH = 12;
    private static final int PASSES = 600;

    private final int[][] rows = new int[ROWS][];
    private final byte[][] tags = new byte[ROWS][];

    public IdiomShortLoops() {
        Random random = new Random(308);
        for (int i = 0; i < ROWS; i++) {
            rows[i] = new int[1 + random.nextInt(MAX_LENGTH)];
            Arrays.setAll(rows[i], j -> random.nextInt());
            tags[i] = new byte[1 + random.nextInt(MAX_LENGTH)];
            random.nextBytes(tags[i]);
        }
    }

    @Override
    public long getAsLong() {
        int[] totals = new int[MAX_LENGTH];
        byte[] parity = new byte[MAX_LENGTH];
        long result = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            result = result * 31 + sweep(rows, tags, totals, parity);
        }
        return result * 31 + Arrays.hashCode(totals);
    }

    private static long sweep(int[][] rows, byte[][] tags, int[] totals, byte[] parity) {
        long result = 0;
        for (int i = 0; i < rows.length; i++) {
            add(totals, rows[i]);
            xor(parity, tags[i]);
            result = result * 31 + sum(totals, tags[i].length) + parity[i & 7];
        }
        return result;
    }

    private static void add(int[] totals, int[] row) {
        for (int i = 0; i < row.length; i++) {
            totals[i] += row[i];
        }
    }

    private static void xor(byte[] parity, byte[] tag) {
        for (int i = 0; i < tag.length; i++) {
            parity[i] ^= tag[i];
        }
    }

    private static int sum(int[] values, int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += values[i];
        }
        return sum;
    }
}
