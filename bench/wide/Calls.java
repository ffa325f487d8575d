import java.util.*;
import java.util.function.IntUnaryOperator;

/** Call sites and type checks that meet many classes. */
public final class Calls {
    private static final IntUnaryOperator[] OPERATORS = {x -> x + 1,  x -> x * 3, x -> x ^ 5, x -> x - 7,
                                                         x -> x >> 1, x -> ~x,    x -> x | 9, x -> - x};
    private static final Number[] NUMBERS = {
        1, 2L, 3.0, 4.0f, (short) 5, (byte) 6, java.math.BigInteger.TEN, new java.util.concurrent.atomic.AtomicLong(8)};
    private static final Object[] OBJECTS = {
        "a", 1, new ArrayList<>(), new TreeMap<>(), new int[0], new ArrayDeque<>(), 2.0, new Object()};

    public static long virtual(int scale) {
        long sum = 0;
        for (int i = 0; i < 3_000_000 * scale; i++) sum += NUMBERS[i & 7].intValue();
        return sum;
    }

    public static long throughInterface(int scale) {
        long sum = 0;
        for (int i = 0; i < 3_000_000 * scale; i++) sum += OPERATORS[i & 7].applyAsInt(i);
        return sum;
    }

    public static long typeChecks(int scale) {
        long sum = 0;
        for (int i = 0; i < 1_000_000 * scale; i++) {
            Object object = OBJECTS[i & 7];
            sum += object instanceof Comparable ? 1
                : object instanceof Collection  ? 2
                : object instanceof Cloneable   ? 3
                                                : 4;
        }
        return sum;
    }
}
