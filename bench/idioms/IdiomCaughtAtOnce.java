import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Bad indices and failed casts, one access in eight, whose exceptions are caught at once and never read. */
public final class IdiomCaughtAtOnce implements LongSupplier {
    private static final int TABLE = 700;
    private static final int LENGTH = 1_000;
    private static final int PASSES = 1_200;

    private final int[] table = new int[TABLE];
    private final int[] indices = new int[LENGTH];
    private final Object[] cells = new Object[LENGTH];

    public IdiomCaughtAtOnce() {
        Random random = new Random(318);
        Arrays.setAll(table, i -> random.nextInt(1_000));
        Arrays.setAll(indices, i -> random.nextInt(TABLE + TABLE / 7));
        Arrays.setAll(cells, i -> random.nextInt(8) == 0 ? Integer.valueOf(i) : "cell " + i);
    }

    @Override
    public long getAsLong() {
        long sum = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            sum = sumEntries(sum, table, indices);
            sum = sumLengths(sum, cells);
        }
        return sum;
    }

    private static long sumEntries(long sum, int[] table, int[] indices) {
        for (int index : indices) {
            sum = sum * 3 + entryOrDefault(table, index);
        }
        return sum;
    }

    private static long sumLengths(long sum, Object[] cells) {
        for (Object cell : cells) {
            sum = sum * 3 + lengthOrDefault(cell);
        }
        return sum;
    }

    private static int entryOrDefault(int[] table, int index) {
        try {
            return table[index];
        } catch (ArrayIndexOutOfBoundsException e) {
            return -1;
        }
    }

    private static int lengthOrDefault(Object cell) {
        try {
            return ((String) cell).length();
        } catch (ClassCastException e) {
            return -1;
        }
    }
}
