import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Element-wise loops over bytes and shorts: masking, adding at an offset and mixing samples. */
public final class IdiomNarrowLanes implements LongSupplier {
    private static final int LENGTH = 4096;
    private static final int OFFSETS = 32;
    private static final int PASSES = 1_800;

    private final byte[] message = new byte[LENGTH];
    private final byte[] key = new byte[LENGTH + OFFSETS];
    private final short[] voice = new short[LENGTH];

    public IdiomNarrowLanes() {
        Random random = new Random(301);
        random.nextBytes(message);
        random.nextBytes(key);
        for (int i = 0; i < voice.length; i++) {
            voice[i] = (short) random.nextInt();
        }
    }

    @Override
    public long getAsLong() {
        byte[] data = message.clone();
        short[] track = voice.clone();
        long sum = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            mask(data, key);
            addFrom(data, key, pass % OFFSETS);
            mix(track, voice);
            sum = sum * 31 + data[pass % LENGTH] + track[pass % LENGTH];
        }
        return (sum * 31 + Arrays.hashCode(data)) * 31 + Arrays.hashCode(track);
    }

    private static void mask(byte[] data, byte[] key) {
        for (int i = 0; i < data.length; i++) {
            data[i] ^= key[i];
        }
    }

    private static void addFrom(byte[] data, byte[] key, int offset) {
        for (int i = 0; i < data.length; i++) {
            data[i] += key[offset + i];
        }
    }

    private static void mix(short[] track, short[] voice) {
        for (int i = 0; i < track.length; i++) {
            track[i] = (short) (track[i] * 5 + (voice[i] >> 2));
        }
    }
}
