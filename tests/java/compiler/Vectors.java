// compiles: Vectors::shifted Vectors::falling Vectors::search Vectors::drain
// also: deopt
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Loops that get vectors, at every length and overlap around a vector's, and where they must stop short and throw. */
public class Vectors {
    static final int LENGTH = 300;
    static int[] a = new int[LENGTH], b = new int[LENGTH];
    static byte[] bytes = new byte[LENGTH];
    static double[] reals = new double[LENGTH];
    static long total;

    interface Loop {
        long run(int[] a, int[] b, int count, int offset);
    }

    static long shifted(int[] a, int[] b, int count, int offset) {
        for (int i = 0; i < count; i++) a[i + offset] = b[i + 4] * 3 + i;
        return 0;
    }

    static long falling(int[] a, int[] b, int count, int offset) {
        int hash = 7;
        for (int i = count - 1; i >= 0; i--) hash = 31 * hash + (a[i + offset] = b[i + 4] - i);
        return hash;
    }

    static long narrow(int[] a, int[] b, int count, int offset) {
        byte[] data = bytes;
        for (int i = 0; i < count; i++) data[i + offset] = (byte) ((data[i + 4] & 0xff) * 5 >> 2);
        return 0;
    }

    static long reductions(int[] a, int[] b, int count, int offset) {
        int least = offset, odd = 0;
        for (int i = 0; i < count; i++) {
            if (a[i] < least) least = a[i];
            if ((bytes[i + offset] & 1) != 0) odd++;
            total += b[i];
        }
        return least * 1000L + odd;
    }

    // The load is safe only behind its test.
    static long guarded(int[] a, int[] b, int count, int offset) {
        int sum = 0;
        for (int i = 0; i < count + 40; i++) sum += i < b.length ? b[i] : offset;
        return sum;
    }

    static long search(int[] a, int[] b, int count, int offset) {
        int i = offset, wanted = count < LENGTH ? a[count] : 1;
        while (a[i] != wanted) i++;
        return i;
    }

    static long conversions(int[] a, int[] b, int count, int offset) {
        double[] values = reals;
        for (int i = 0; i < count; i++) a[i] = (int) values[i] ^ (int) (float) Math.max(values[i + offset], -0.0);
        return 0;
    }

    static long drain(int[] a, int[] b, int count, int offset) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes).order(ByteOrder.BIG_ENDIAN).limit(count + 9).position(offset);
        long sum = 0;
        try {
            while (buffer.hasRemaining()) sum += buffer.getInt();
        } finally {
            total += sum + buffer.position();
        }
        return sum;
    }

    static void reset() {
        double[] odd = {Double.NaN, 1e10, -1e10, -0.0, 0.0, 2147483647.5, 0x1p31, -2.5};
        for (int i = 0; i < LENGTH; i++) {
            a[i] = b[LENGTH - 1 - i] = (i + 1) * 0x9e3779b9;
            bytes[i] = (byte) (a[i] >> 9);
            reals[i] = i % 3 == 0 ? odd[i % odd.length] : a[i] / 7.0;
        }
    }

    static void test(String name, Loop loop) {
        reset();
        for (int i = 0; i < 400; i++) loop.run(a, b, 103 + i % 2 * 4, 4);
        long digest = 0;
        // Those that throw come last, since they cost the code.
        for (int count : new int[] {0, 1, 7, 8, 9, 15, 31, 32, 33, 63, 67, 129, 255, 262, 291, 296, 301}) {
            for (int offset : new int[] {0, 1, 3, 4, 5, 7, 8, 11, 12, 13, 35, 36}) {
                reset();
                try {
                    digest = digest * 31 + loop.run(a, offset % 5 == 4 ? b : a, count, offset);
                } catch (RuntimeException e) {
                    digest = digest * 31 + e.getClass().getName().length();
                }
                digest = ((digest * 31 + Arrays.hashCode(a)) * 31 + Arrays.hashCode(bytes)) * 31 + total;
            }
        }
        System.out.println(name + " " + digest);
    }

    static volatile boolean isDone;

    static int sum(int[] values) {
        int sum = 0;
        for (int value : values) sum += value;
        return sum;
    }

    // More rounds than lie between two polls, while another thread moves the array.
    static void collectMeanwhile() throws InterruptedException {
        Thread collector = new Thread(() -> {
            for (int i = 0; i < 3 && !isDone; i++) System.gc();
        });
        int[] values = new int[3 * 65536];
        Arrays.fill(values, 3);
        for (int i = 0; i < 400; i++) sum(a);
        collector.start();
        long sums = 0;
        for (int i = 0; i < 10; i++) sums += sum(values);
        isDone = true;
        collector.join();
        System.out.println("long " + sums);
    }

    public static void main(String[] args) throws InterruptedException {
        test("shifted", Vectors::shifted);
        test("falling", Vectors::falling);
        test("narrow", Vectors::narrow);
        test("reductions", Vectors::reductions);
        test("guarded", Vectors::guarded);
        test("search", Vectors::search);
        test("conversions", Vectors::conversions);
        test("drain", Vectors::drain);
        collectMeanwhile();
    }
}
