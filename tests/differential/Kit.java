import java.util.function.LongSupplier;

/**
 * What every generated program stands on: a checksum, some data, and a driver that warms the program up and then
 * changes its world twice. Each program gets a fresh copy of these classes, with fresh profiles and a fresh hierarchy.
 */
public abstract class Kit implements LongSupplier {
    static final int[] INTS = {0,  1,  -1, 2,   7,    8,   31,    32,    33,         63,         64,
                               -2, -8, 3,  127, -128, 255, 32768, 65535, 0x7fffffff, 0x80000000, 0x7ffffffe};
    static final long[] LONGS = {
        0, 1, -1, 2, 63, 64, 1L << 31, -1L << 31, 1L << 32, (1L << 32) - 1, (1L << 53) + 1, 1L << 63, ~(1L << 63)};
    static final double[] DOUBLES = {0,       -0.0,    1,       -1,     0.5,    -2.5,    0.1,      0x1p31,
                                     -0x1p31, 0x1p63,  -0x1p63, 0x1p24, 3.4e38, 1.4e-45, 4.9e-324, 1.7e308,
                                     2,       65536.5, 1e10,    -1e19,  255.9,  0 / 0.0, 1 / 0.0,  -1 / 0.0};

    static long sum;
    /** 0 while the program warms up, then 1, then 2. */
    static int phase;
    static int round;

    static int si;
    static long sj;
    static float sf;
    static double sd;
    static byte sb;
    static short ss;
    static char sc;
    static boolean sz;
    static volatile int volatileInt;
    static volatile long volatileLong;
    static Box shared = new Box(1);
    static final Box FIXED = new Box(2);

    static int[] ai = new int[8];
    static final long[] aj = new long[8];
    static float[] af = new float[8];
    static double[] ad = new double[8];
    static final byte[] ab = new byte[8];
    static short[] as = new short[8];
    static char[] ac = new char[8];
    static boolean[] az = new boolean[8];
    static Object[] objects = new Object[8];
    static final int[][] rows = {ai, new int[8], new int[9], new int[11]};

    // For programs whose methods have a `this`.
    int ti;
    long tj;
    float tf;
    double td;

    static class Box implements Cloneable {
        int i;
        long j;
        float f;
        double d;
        byte b;
        short s;
        char c;
        boolean z;
        final int id;
        Box next = this;

        Box(int id) { this.id = i = id; }
        int get() { return i; }
        void set(int value) { i = value; }
        synchronized int add(int value) { return i += value; }
        long digest() {
            return (i * 31L + j) * 31 + bits(f) + bits(d) + b + s + c + (z ? id : 0) + (next == null ? 0 : next.id);
        }
    }

    static final class LateBox extends Box {
        LateBox(int id) { super(id); }
        int get() { return ~i; }

        // Verifying Kit would load the class, were it to convert a LateBox itself.
        static Box make(int id) { return new LateBox(id); }
    }

    static class Failure extends RuntimeException {
        final int value;

        Failure(int value) {
            super(null, null, false, false);
            this.value = value;
        }
    }

    /** Its initialiser runs in the middle of hot code, and changes what that code has read. */
    static class Lazy {
        static int value = si++ + shared.i++ + ai[1]++;
    }

    static int bits(float value) { return Float.floatToIntBits(value); }
    static long bits(double value) { return Double.doubleToLongBits(value); }

    static void mix(long value) { sum = (sum ^ sum >>> 29) * 0x9e3779b97f4a7c15L + value; }
    static void mix(int value) { mix((long) value); }
    static void mix(float value) { mix(bits(value)); }
    static void mix(double value) { mix(bits(value)); }
    static void mix(Box box) { mix(box == null ? 0 : box.digest()); }
    static void mix(int[] array) { mix(array == null ? -1 : array.length == 0 ? 0 : array.length + array[0]); }

    static void mix(Throwable thrown) {
        mix(thrown instanceof Failure failure ? failure.value : thrown.getClass().getName().hashCode());
        if (round % 64 != 63 || round == tracedRound) return;
        tracedRound = round;
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (frame.getMethodName().equals("getAsLong")) break;
            mix(frame.getMethodName().hashCode() + frame.getLineNumber());
        }
        if (thrown instanceof ArrayIndexOutOfBoundsException) mix(thrown.getMessage().hashCode());
    }
    private static int tracedRound;

    /** At first a plain Box, shared or new. Later also a subclass, and then null. */
    static Box box(int choice) {
        if (phase > 0 && (choice & 7) == 1) return LateBox.make(choice);
        if (phase > 1 && (choice & 15) == 2) return null;
        return (choice & 3) == 0 ? shared : (choice & 3) == 3 ? FIXED : new Box(choice);
    }

    /** At first eight or more elements. Later also fewer, and then null. */
    static int[] row(int choice) {
        if (phase > 0 && (choice & 7) == 1) return new int[choice >>> 3 & 7];
        return phase > 1 && (choice & 15) == 2 ? null : rows[choice & 3];
    }

    static int descend(int levels, Box box) {
        if (levels <= 0) return phase == 1 ? box.get() / box.i : box.get();
        return 3 * descend(levels - 1, levels == 2 ? new Box(box.i + 1) : box) + box.i++;
    }

    static int failIf(int value, int mask) {
        if ((value & mask) == 1) throw new Failure(value);
        return value;
    }

    private long state = 1;

    private int next() {
        state = state * 6364136223846793005L + 1442695040888963407L;
        return (int) (state >>> 33);
    }
    private int anyInt() { return next() % 3 == 0 ? INTS[next() % INTS.length] : (int) (state >> 32) >> next() % 32; }
    private long anyLong() { return next() % 3 == 0 ? LONGS[next() % LONGS.length] : state >> next() % 64; }
    private double anyDouble() { return next() % 3 == 0 ? DOUBLES[next() % DOUBLES.length] : anyInt() / 16.0; }

    abstract int warmUpRounds();
    /** A short run. */
    abstract void step(int i, long j, float f, double d);
    /** One long loop, which only on-stack replacement can speed up. */
    abstract void spin(int i, long j, float f, double d);

    @Override
    public long getAsLong() {
        int warm = warmUpRounds();
        for (round = 0; round < warm + 96; round++) {
            phase = round < warm ? 0 : round < warm + 48 ? 1 : 2;
            refresh(round & 7);
            try {
                if (round == 3 || round == warm + 50) {
                    spin(anyInt(), anyLong(), (float) anyDouble(), anyDouble());
                } else {
                    step(anyInt(), anyLong(), (float) anyDouble(), anyDouble());
                }
            } catch (RuntimeException e) {
                mix(e);
            }
        }
        return sum;
    }

    // Takes in what the program stored, and keeps the data from decaying to zeros and NaNs.
    private void refresh(int k) {
        mix(si + sj + bits(sf) + bits(sd) + sb + ss + sc + (sz ? 1 : 0) + volatileInt + volatileLong);
        mix(rows[0][k] + rows[1][k] + rows[2][k] + rows[3][k] + aj[k] + bits(af[k]) + bits(ad[k]));
        mix(ab[k] + as[k] + ac[k] + (az[k] ? 1 : 0) + FIXED.digest());
        mix(ti + tj + bits(tf) + bits(td));
        mix(shared);
        if (shared == null || k == 0) shared = new Box(round);
        rows[round >> 3 & 3][k] = anyInt();
        aj[k] = anyLong();
        tf = sf = FIXED.f = af[k] = (float) (td = sd = FIXED.d = ad[k] = anyDouble());
        objects[k] = phase > 1 && k == 5 ? "text" : shared;
    }
}
