import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Ints in a heap ByteBuffer: written by relative puts, updated by index and read by relative gets. */
public final class IdiomByteBuffers implements LongSupplier {
    private static final int COUNT = 2_048;
    private static final int PASSES = 1_000;

    private final int[] values = new int[COUNT];
    private final ByteBuffer buffer = ByteBuffer.allocate(COUNT * Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);

    public IdiomByteBuffers() {
        Random random = new Random(311);
        Arrays.setAll(values, i -> random.nextInt());
    }

    @Override
    public long getAsLong() {
        long sum = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            write(buffer.clear(), values);
            rebase(buffer, COUNT, pass);
            sum = sum * 31 + drain(buffer.flip());
        }
        return sum;
    }

    private static void write(ByteBuffer buffer, int[] values) {
        for (int value : values) {
            buffer.putInt(value);
        }
    }

    private static void rebase(ByteBuffer buffer, int count, int base) {
        for (int i = 0; i < count; i++) {
            buffer.putInt(i * Integer.BYTES, buffer.getInt(i * Integer.BYTES) + base + i);
        }
    }

    private static long drain(ByteBuffer buffer) {
        long sum = 0;
        while (buffer.hasRemaining()) {
            sum += buffer.getInt();
        }
        return sum;
    }
}
