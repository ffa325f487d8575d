import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.function.LongSupplier;

/** Base64 with the basic alphabet: encodes and decodes a 12 KB block between arrays that it reuses. */
public final class IdiomBase64 implements LongSupplier {
    private static final int LENGTH = 12_288;
    private static final int PASSES = 5_000;

    private final byte[] original = new byte[LENGTH];
    private final byte[] encoded = new byte[LENGTH / 3 * 4];

    public IdiomBase64() { new Random(312).nextBytes(original); }

    @Override
    public long getAsLong() {
        byte[] data = original.clone();
        long sum = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            sum = sum * 31 + roundTrip(data, encoded);
            sum = sum * 31 + encoded[pass * 13 % encoded.length];
            data[pass * 11 % LENGTH] ^= (byte) sum;
        }
        return (sum * 31 + Arrays.hashCode(encoded)) * 31 + Arrays.hashCode(data);
    }

    private static int roundTrip(byte[] data, byte[] encoded) {
        return Base64.getEncoder().encode(data, encoded) + Base64.getDecoder().decode(encoded, data);
    }
}
