// compiles: ArrayCopies::outcome ArrayCopies::test
// also: deopt large
import java.util.Arrays;

/** Copies between arrays whose type the compiler knows: every small range that fits, then each kind that does not. */
public class ArrayCopies {
    static final int LENGTH = 40;
    static final byte[] BYTES = new byte[LENGTH];
    static char[] chars = new char[LENGTH];
    static int[] ints = new int[LENGTH], otherInts = new int[LENGTH - 1];
    static double[] doubles = new double[LENGTH];

    interface Copy {
        int run(int from, int to, int length);
    }

    static int outcome(Copy copy, int from, int to, int length) {
        for (int i = 0; i < LENGTH; i++) doubles[i] = ints[i] = chars[i] = (char) (BYTES[i] = (byte) (i + 1));
        int result;
        try {
            result = copy.run(from, to, length);
        } catch (RuntimeException e) {
            result = e.getClass().getName().hashCode();
        }
        return Arrays.deepHashCode(new Object[] {result, BYTES, chars, ints, otherInts, doubles});
    }

    // The first range that does not fit meets the compiled guards; the later ones, what replaces them.
    static void test(String name, Copy copy, int from, int to, int length) {
        int digest = 0;
        for (int i = 0; i < 2000; i++) digest = digest * 31 + outcome(copy, i % 3, i / 3 % 5, i % 35);
        digest = digest * 31 + outcome(copy, from, to, length);
        int[] edges = {Integer.MIN_VALUE, -1, 0, 1, LENGTH - 1, LENGTH, LENGTH + 1, Integer.MAX_VALUE};
        for (int i = 0; i < 512; i++)
            digest = digest * 31 + outcome(copy, edges[i & 7], edges[i >> 3 & 7], edges[i >> 6]);
        System.out.println(name + " " + digest);
    }

    public static void main(String[] args) {
        test("bytes", (from, to, length) -> {
            int before = BYTES[3];
            System.arraycopy(BYTES, from, BYTES, to, length);
            return BYTES[3] - before;
        }, 0, 0, -1);
        test("chars", (from, to, length) -> {
            char[] copy = new char[LENGTH];
            System.arraycopy(chars, from, copy, to, length);
            return Arrays.hashCode(copy);
        }, -1, 0, 1);
        test("ints", (from, to, length) -> {
            System.arraycopy(ints, from, otherInts, to, length);
            return 0;
        }, 0, 0, LENGTH);
        test("doubles", (from, to, length) -> {
            System.arraycopy(doubles, from, doubles, to, length);
            return 0;
        }, 2, 2, Integer.MAX_VALUE);
        test("constant lengths", (from, to, length) -> {
            System.arraycopy(BYTES, from, BYTES, to, 1);
            System.arraycopy(BYTES, to, BYTES, from, 3);
            System.arraycopy(BYTES, from, BYTES, to, 7);
            System.arraycopy(BYTES, to, BYTES, from, 16);
            System.arraycopy(chars, from, chars, to, 5);
            int before = ints[3];
            System.arraycopy(ints, from, ints, to, 3);
            System.arraycopy(doubles, from, doubles, to, 2);
            return ints[3] - before;
        }, LENGTH - 15, LENGTH - 15, 0);
        test("null", (from, to, length) -> {
            int[][] sources = {ints, null};
            System.arraycopy(sources[from >>> 31], from & 3, ints, to, length);
            return 0;
        }, -1, 0, 0);
    }
}
