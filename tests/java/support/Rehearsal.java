import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Calls a lambda often enough for it to be compiled, and prints a line of its outcomes. Each lambda is a method of its
 * own, with its own profile, code and record of failed speculations.
 */
public class Rehearsal {
    public interface OfInts {
        long apply(int x, int y) throws Throwable;
    }
    public interface OfLongs {
        long apply(long x, long y) throws Throwable;
    }
    public interface OfOne<T> {
        Object apply(T input) throws Throwable;
    }
    public interface OfTwo<A, B> {
        Object apply(A first, B second) throws Throwable;
    }

    public static final int MIN = Integer.MIN_VALUE, MAX = Integer.MAX_VALUE;
    private static final int[] INTS = {0,   -1,  1,    MIN,  MAX, 2,     -2,     7,     8,       -7,     31,
                                       127, 128, -128, -129, 255, 32767, -32768, 65535, MIN + 1, MAX - 1};
    private static final long[] LONGS = {0,
                                         -1,
                                         1,
                                         Long.MIN_VALUE,
                                         Long.MAX_VALUE,
                                         2,
                                         7,
                                         -7,
                                         63,
                                         127,
                                         128,
                                         -128,
                                         -129,
                                         MIN,
                                         MAX,
                                         MIN - 1L,
                                         MAX + 1L,
                                         0xffffffffL,
                                         1L << 32,
                                         Long.MIN_VALUE + 1,
                                         Long.MAX_VALUE - 1};
    private static final int CALLS_TO_COMPILE = 50; // with a threshold of 20

    /** Prints a digest of the results for all pairs of edge values. */
    public static void ints(String label, OfInts function) {
        long digest = 0;
        for (int round = 0; round < 2; round++) {
            for (int x : INTS) {
                for (int y : INTS) digest = mix(digest, attempt(function, x, y));
            }
        }
        print(label, Long.toHexString(digest));
    }

    public static void longs(String label, OfLongs function) {
        long digest = 0;
        for (int round = 0; round < 2; round++) {
            for (long x : LONGS) {
                for (long y : LONGS) digest = mix(digest, attempt(function, x, y));
            }
        }
        print(label, Long.toHexString(digest));
    }

    /** The same for a function that ignores its first argument. */
    public static void singleInts(String label, OfInts function) {
        long digest = 0;
        for (int i = 0; i < 5 * INTS.length; i++) digest = mix(digest, attempt(function, 0, INTS[i % INTS.length]));
        print(label, Long.toHexString(digest));
    }

    public static void singleLongs(String label, OfLongs function) {
        long digest = 0;
        for (int i = 0; i < 5 * LONGS.length; i++) digest = mix(digest, attempt(function, 0, LONGS[i % LONGS.length]));
        print(label, Long.toHexString(digest));
    }

    /** Takes the inputs in turn, so that in the end the compiled code expects them all. */
    @SafeVarargs
    public static <T> void each(String label, OfOne<T> function, T... inputs) {
        Set<String> rounds = new LinkedHashSet<>();
        for (int round = 0; round < 4 + 2 * CALLS_TO_COMPILE / inputs.length; round++) {
            StringBuilder line = new StringBuilder();
            for (T input : inputs) line.append(outcome(function, input)).append(' ');
            rounds.add(line.toString().trim());
        }
        print(label, String.join(" BUT THEN ", rounds));
    }

    /** The same for all pairs. Only a digest is printed. */
    public static <A, B> void pairs(String label, OfTwo<A, B> function, A[] firsts, B[] seconds) {
        long digest = 0;
        for (int round = 0; round < 3 + 2 * CALLS_TO_COMPILE / (firsts.length * seconds.length); round++) {
            for (A first : firsts) {
                for (B second : seconds) digest = mix(digest, outcome(function, first, second).hashCode());
            }
        }
        print(label, Long.toHexString(digest));
    }

    /** Gives each input to code that was compiled for the ones before it. */
    @SafeVarargs
    public static <T> void surprise(String label, OfOne<T> function, T... inputs) {
        StringBuilder line = new StringBuilder();
        for (int known = 1; known <= inputs.length; known++) {
            Set<String> outcomes = new LinkedHashSet<>();
            outcomes.add(outcome(function, inputs[known - 1]));
            for (int i = 0; i < CALLS_TO_COMPILE; i++) {
                String outcome = outcome(function, inputs[i % known]);
                if (i % known == known - 1) outcomes.add(outcome);
            }
            line.append(String.join(" BUT THEN ", outcomes)).append(' ');
        }
        print(label, line.toString().trim());
    }

    /** Lets each event happen while the probe is compiled, and prints what it says before and after. */
    public static void across(String label, Check.Value probe, Check.Action... events) throws Throwable {
        Set<String> outcomes = new LinkedHashSet<>();
        for (int done = 0; done <= events.length; done++) {
            if (done > 0) events[done - 1].run();
            for (int i = 0; i < CALLS_TO_COMPILE; i++) {
                outcomes.add(String.valueOf(done).concat("=").concat(outcome(Check.Value::get, probe)));
            }
        }
        print(label, String.join(" ", outcomes));
    }

    public static long mix(long digest, long value) { return Long.rotateLeft(digest, 5) * 1000003 + value; }

    private static long attempt(OfInts function, int x, int y) {
        try {
            return function.apply(x, y);
        } catch (Throwable thrown) {
            return thrown.getClass().getName().hashCode();
        }
    }

    private static long attempt(OfLongs function, long x, long y) {
        try {
            return function.apply(x, y);
        } catch (Throwable thrown) {
            return thrown.getClass().getName().hashCode();
        }
    }

    private static <T> String outcome(OfOne<T> function, T input) {
        try {
            return text(function.apply(input));
        } catch (Throwable thrown) {
            return thrown.getClass().getSimpleName();
        }
    }

    private static <A, B> String outcome(OfTwo<A, B> function, A first, B second) {
        try {
            return text(function.apply(first, second));
        } catch (Throwable thrown) {
            return thrown.getClass().getSimpleName();
        }
    }

    private static String text(Object value) {
        if (value instanceof Class<?> type) return type.getName();
        if (value == null || !value.getClass().isArray()) return String.valueOf(value);
        String text = Arrays.deepToString(new Object[] {value});
        return value.getClass().getSimpleName().concat(text.substring(1, text.length() - 1));
    }

    private static void print(String label, String text) { System.out.println(label.concat(": ").concat(text)); }
}
