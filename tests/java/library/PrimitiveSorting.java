import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntToLongFunction;

/** Arrays.sort and Arrays.hashCode of each primitive type, against those of the boxes. */
public class PrimitiveSorting {
    static final double[] ODD = {0, -0.0, 1 / 0.0, -1 / 0.0, 0 / 0.0, Double.longBitsToDouble(-1), 4.9e-324, -1e-45};
    static final Random random = new Random(1);

    static Object[] boxed(Object array) {
        Object[] boxes = new Object[Array.getLength(array)];
        for (int i = 0; i < boxes.length; i++) boxes[i] = Array.get(array, i);
        return boxes;
    }

    static void check(Object array, int hash, int from, int to, Runnable sort) {
        Object[] expected = boxed(array);
        if (hash != Arrays.hashCode(expected)) throw new AssertionError("the hash of " + array);
        Arrays.sort(expected, from, to);
        sort.run();
        if (!Arrays.equals(expected, boxed(array))) throw new AssertionError(Arrays.toString(boxed(array)));
    }

    static void allTypes(int length, int from, int to, IntToLongFunction values) {
        long[] longs = new long[length];
        int[] ints = new int[length];
        short[] shorts = new short[length];
        char[] chars = new char[length];
        float[] floats = new float[length];
        double[] doubles = new double[length];
        boolean[] booleans = new boolean[length];
        for (int i = 0; i < length; i++) {
            long value = longs[i] = values.applyAsLong(i);
            chars[i] = (char) (shorts[i] = (short) (ints[i] = (int) (value ^ value >>> 32)));
            floats[i] = (float) (doubles[i] = value < -9 && value % 3 == 0 ? ODD[(int) value & 7] : value);
            booleans[i] = value > 0;
        }
        check(longs, Arrays.hashCode(longs), from, to, () -> Arrays.sort(longs, from, to));
        check(ints, Arrays.hashCode(ints), from, to, () -> Arrays.sort(ints, from, to));
        check(shorts, Arrays.hashCode(shorts), from, to, () -> Arrays.sort(shorts, from, to));
        check(chars, Arrays.hashCode(chars), from, to, () -> Arrays.sort(chars, from, to));
        check(floats, Arrays.hashCode(floats), from, to, () -> Arrays.sort(floats, from, to));
        check(doubles, Arrays.hashCode(doubles), from, to, () -> Arrays.sort(doubles, from, to));
        check(booleans, Arrays.hashCode(booleans), 0, 0, () -> {});
    }

    /** Java partitions this, and leaves sort the parts. */
    static boolean sortsInParts() {
        int[] shuffled = new int[1 << 18], expected = new int[shuffled.length];
        for (int i = 0; i < shuffled.length; i++) shuffled[i * 0x9e3779b1 & (shuffled.length - 1)] = expected[i] = i;
        Arrays.parallelSort(shuffled);
        return Arrays.equals(expected, shuffled);
    }

    /** Whatever another thread writes, nothing outside the range changes. */
    static boolean staysInRange() throws InterruptedException {
        int[] shared = new int[3000];
        Thread writer = new Thread(() -> {
            for (int i = 0; i < 300_000; i++) shared[1000 + i * 7 % 1000] = 1 + i % 3;
        });
        writer.start();
        while (writer.isAlive()) Arrays.sort(shared, 1000, 2000);
        return Arrays.equals(shared, 0, 1000, new int[1000], 0, 1000)
            && Arrays.equals(shared, 0, 1000, shared, 2000, 3000);
    }

    public static void main(String[] args) throws InterruptedException {
        System.setProperty("java.util.concurrent.ForkJoinPool.common.parallelism", "2");
        for (int length : new int[] {0, 1, 4, 5, 9, 16, 17, 32, 33, 64, 65, 129, 400}) {
            allTypes(length, 0, length, i -> random.nextLong());
            allTypes(length + 8, 3, length + 3, i -> random.nextInt(5) - 2);
        }
        allTypes(300, 0, 300, i -> random.nextBoolean() ? Long.MAX_VALUE : Long.MIN_VALUE);
        allTypes(300, 0, 300, i -> i);
        allTypes(300, 0, 300, i -> 300 - i);
        allTypes(300, 0, 300, i -> i % 100);
        System.out.println("in parts: " + sortsInParts() + ", in range: " + staysInRange());
    }
}
