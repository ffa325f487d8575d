import java.util.zip.*;

/** Calls of the JDK's JNI libraries. */
public final class Natives {
    /** The native function does next to nothing. */
    public static long call(int scale) {
        Adler32 checksum = new Adler32();
        for (int i = 0; i < 500_000 * scale; i++) checksum.update(i);
        return checksum.getValue();
    }

    /** It calls back, to reach the arrays. */
    public static long arrays(int scale) throws DataFormatException {
        byte[] packed = new byte[100];
        Deflater deflater = new Deflater();
        deflater.setInput(new byte[20]);
        deflater.finish();
        int length = deflater.deflate(packed);
        deflater.end();
        Inflater inflater = new Inflater();
        byte[] plain = new byte[20];
        long sum = 0;
        for (int i = 0; i < 50_000 * scale; i++) {
            inflater.reset();
            inflater.setInput(packed, 0, length);
            sum += inflater.inflate(plain);
        }
        inflater.end();
        return sum;
    }

    public static long math(int scale) {
        double sum = 0;
        for (int i = 1; i < 100_000 * scale; i++) sum += Math.sin(i) + Math.log(i) + Math.floor(i / 3.0);
        return (long) (sum / 1000);
    }

    public static long powers(int scale) {
        double sum = 0;
        for (int i = 1; i < 100_000 * scale; i++) sum += Math.pow(i, 0.3) + Math.exp(1.0 / i);
        return (long) (sum / 1000);
    }
}
