import java.util.Random;

/**
 * What takes a few instructions instead of a call: rounding, extremes, fma, remainders, powers and exact arithmetic.
 * The arguments come in every order, since a template has a form for each argument whose register it may overwrite.
 */
public class MathInstructions {
    static final Double[] DOUBLES = {
        0.0, -0.0,  0.1,    1.0,     -1.0,       0.5,      -0.5,  2.5,     -3.5,     0.49999999999999994,
        7.3, -1e18, 0x1p62, -0x1p62, 0x1p52 + 1, 4.9e-324, 1e300, 1 / 0.0, -1 / 0.0, 0 / 0.0};
    static final Float[] FLOATS = {0f,          -0f,      0.1f,        1f,     -1f,     0.5f,    -0.5f,
                                   2.5f,        -3.5f,    0.49999997f, 7.3f,   -1e9f,   0x1p30f, -0x1p30f,
                                   0x1p23f + 1, 1.4e-45f, 3e38f,       1 / 0f, -1 / 0f, 0 / 0f};

    static void doubles(String label, Trials.OfTwo<Double, Double> function) {
        Trials.pairs(label, function, DOUBLES, DOUBLES);
    }

    static void floats(String label, Trials.OfTwo<Float, Float> function) {
        Trials.pairs(label, function, FLOATS, FLOATS);
    }

    static long mix(double... results) {
        long digest = 0;
        for (double result : results) digest = Trials.mix(digest, Double.doubleToLongBits(result));
        return digest;
    }

    /** Quotients of every size, and multiples of the divisor with their neighbours, where a quotient rounds up. */
    static long remainders() {
        Random random = new Random(1);
        long digest = 0;
        for (int i = 0; i < 3000; i++) {
            double y = random.nextDouble() - 0.5, x = y * (random.nextLong() >> random.nextInt(64));
            float v = (float) y, u = v * (random.nextInt() >> random.nextInt(32));
            digest = Trials.mix(
                digest,
                mix(x % y, Math.nextUp(x) % y, Math.nextDown(x) % y, x % 360, u % v, Math.nextUp(u) % v, u % 0.1f));
        }
        return digest;
    }

    public static void main(String[] args) {
        doubles("whole", (x, y) -> mix(Math.floor(x), Math.ceil(x), Math.rint(x), Math.floor(x * y), Math.abs(y)));
        doubles("round", (x, y) -> Math.round(x) * 31 + Math.round(x + y));
        floats("round floats", (x, y) -> Math.round(x) * 31L + Math.round(x + y));
        doubles("extremes",
                (x, y) -> mix(Math.min(x, y), Math.max(x, y), Math.min(-x, y), Math.max(x, -y), Math.min(y, y)));
        floats("extreme floats",
               (x, y) -> mix(Math.min(x, y), Math.max(x, y), Math.min(x, -y), Math.max(-x, y), Math.abs(x)));
        doubles("fma",
                (x, y) -> mix(Math.fma(x, y, x), Math.fma(-x, y, x), Math.fma(x, -y, y), Math.fma(x, y, -x * y)));
        floats("fma of floats",
               (x, y) -> mix(Math.fma(x, y, x), Math.fma(-x, y, x), Math.fma(x, -y, y), Math.fma(x, y, -x * y)));
        doubles("remainder", (x, y) -> mix(x % y, -x % y, x % -y, x % x, x % 0.1, 7 % y));
        floats("remainder of floats", (x, y) -> mix(x % y, -x % y, x % -y, x % x, x % 0.1f, 7 % y));
        System.out.println("remainders: " + remainders());
        doubles("square", (x, y) -> Math.pow(x + y, 2));
        Trials.surprise("root", x -> Math.pow(x, 0.5), 6.25, 0.0, -0.0, 1 / 0.0, -1 / 0.0, -1.0, 0 / 0.0);
        Trials.surprise("a NaN is kept",
                        bits
                        -> Long.toHexString(Double.doubleToRawLongBits(Math.max(1.5, Double.longBitsToDouble(bits)))),
                        0x7ff8000000000001L);

        Trials.surprise("sum", x -> Math.addExact(x, x), 1, -1 << 30, 1 << 30);
        Trials.surprise("long sum", x -> Math.addExact(x, 7L), 1L << 31, Long.MAX_VALUE - 7, Long.MAX_VALUE - 6);
        Trials.surprise("difference", x -> Math.subtractExact(0, x), 1, Trials.MAX, Trials.MIN);
        Trials.surprise("long difference", x -> Math.subtractExact(x, 1L << 62), 1L, -1L << 62, (-1L << 62) - 1);
        Trials.surprise("product", x -> Math.multiplyExact(x, -1), 5, Trials.MAX, Trials.MIN);
        Trials.surprise("long product", x -> Math.multiplyExact(x, x), 5L, -3037000499L, 3037000500L);
        Trials.surprise("only the exception is used", x -> Math.multiplyExact(x, 3) * 0, 5, 1 << 30);
        Trials.surprise("ranges that fit", x -> Math.multiplyExact((short) (int) x, x >> 16), 5, 0x80008000);
        Trials.surprise("ranges that barely do not",
                        x -> Math.multiplyExact((short) (int) x, (x >> 15) - 1), 5, 0x80008000);
        Trials.surprise("nor these", x -> Math.subtractExact(x & 1, x >> 31 << 31), 5, -2);
        Trials.longs("after overflows",
                     (x, y) -> Math.addExact(x, y) ^ Math.subtractExact(x, y) ^ Math.multiplyExact(x, y));
    }
}
