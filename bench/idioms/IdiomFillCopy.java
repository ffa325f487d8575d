import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Hand-written loops that clear, fill and copy byte and int arrays. */
public final class IdiomFillCopy implements LongSupplier {
    private static final int LENGTH = 2_048;
    private static final int PASSES = 8_000;

    private final int[] template = new int[LENGTH];
    private final byte[] payload = new byte[LENGTH / 2];

    public IdiomFillCopy() {
        Random random = new Random(306);
        Arrays.setAll(template, i -> random.nextInt());
        random.nextBytes(payload);
    }

    @Override
    public long getAsLong() {
        int[] table = new int[LENGTH];
        byte[] frame = new byte[LENGTH];
        long sum = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            int probe = (int) (sum >>> 8) & (LENGTH - 1);
            copy(template, table);
            sum = sum * 31 + table[probe];
            clear(table, pass % 64, LENGTH - pass % 50);
            fill(frame, (byte) pass);
            place(payload, frame, pass % (LENGTH / 2));
            sum = sum * 31 + table[probe] + frame[probe];
        }
        return (sum * 31 + Arrays.hashCode(table)) * 31 + Arrays.hashCode(frame);
    }

    private static void copy(int[] from, int[] to) {
        for (int i = 0; i < from.length; i++) {
            to[i] = from[i];
        }
    }

    private static void clear(int[] values, int start, int end) {
        for (int i = start; i < end; i++) {
            values[i] = 0;
        }
    }

    private static void fill(byte[] bytes, byte value) {
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = value;
        }
    }

    private static void place(byte[] from, byte[] to, int offset) {
        for (int i = 0; i < from.length; i++) {
            to[offset + i] = from[i];
        }
    }
}
