// flags: -XX:CompileCommand=quiet -XX:CompileCommand=exclude,Trials::*
// flags: -XX:CompileCommand=dontinline,*MethodAccessor*::invoke
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Calls a lambda or a method often enough for it to be compiled, and prints a line of its outcomes. This class stays
 * interpreted, so each trial is compiled on its own, with its own profile, and knows nothing of its arguments. Each
 * trial is named on stderr, and the runner fails the test if one was never compiled.
 */
public class Trials {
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
    private interface Cases {
        Object run(int index) throws Throwable;
    }

    public static final int MIN = Integer.MIN_VALUE, MAX = Integer.MAX_VALUE;
    public static final int WARM = 210; // calls: above the threshold of every mode with -Xbatch

    // The values at which arithmetic goes wrong. Pairs are drawn only from the first FEW, or the first MANY.
    private static final int[] INTS = {0,   -1,   1,    MIN, MAX,   2,      7,     128,     -2,      8,     -7,    31,
                                       127, -128, -129, 255, 32767, -32768, 65535, MIN + 1, MAX - 1, 3,     4,     5,
                                       6,   15,   16,   17,  -127,  126,    129,   256,     32768,   65536, -32769};
    private static final int FEW = 8, MANY = 21;
    private static final long LEAST = Long.MIN_VALUE, MOST = Long.MAX_VALUE;
    private static final long[] LONGS = {0,   -1,       1,        LEAST,       MOST,     2,         7,
                                         -7,  63,       127,      128,         -128,     -129,      MIN,
                                         MAX, MIN - 1L, MAX + 1L, 0xffffffffL, 1L << 32, LEAST + 1, MOST - 1};
    private static final PrintStream ERRORS = System.err; // one test replaces System.err

    // ---- Lambdas ----

    /** Prints a digest of the results for all pairs of edge values. */
    public static void ints(String label, OfInts function) {
        expectCompiled(function.getClass(), "apply");
        print(label, digest(MANY * MANY, i -> function.apply(INTS[i / MANY], INTS[i % MANY])));
    }

    public static void longs(String label, OfLongs function) {
        expectCompiled(function.getClass(), "apply");
        print(label, digest(MANY * MANY, i -> function.apply(LONGS[i / MANY], LONGS[i % MANY])));
    }

    /** The same for a function that ignores its first argument. */
    public static void singleInts(String label, OfInts function) {
        expectCompiled(function.getClass(), "apply");
        print(label, digest(INTS.length, i -> function.apply(0, INTS[i])));
    }

    public static void singleLongs(String label, OfLongs function) {
        expectCompiled(function.getClass(), "apply");
        print(label, digest(LONGS.length, i -> function.apply(0, LONGS[i])));
    }

    /** The same for all pairs of these inputs. */
    public static <A, B> void pairs(String label, OfTwo<A, B> function, A[] firsts, B[] seconds) {
        expectCompiled(function.getClass(), "apply");
        int count = seconds.length;
        print(label, digest(firsts.length * count, i -> function.apply(firsts[i / count], seconds[i % count])));
    }

    /** Takes the inputs in turn, so that in the end the compiled code expects them all, and prints each outcome. */
    @SafeVarargs
    public static <T> void each(String label, OfOne<T> function, T... inputs) {
        expectCompiled(function.getClass(), "apply");
        Cases cases = i -> function.apply(inputs[i]);
        Set<String> rounds = new LinkedHashSet<>();
        for (int round = 0; round < roundsFor(inputs.length); round++) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < inputs.length; i++) line.append(text(outcome(cases, i))).append(' ');
            rounds.add(line.toString().trim());
        }
        print(label, String.join(" BUT THEN ", rounds));
    }

    /** Gives each input to code that was compiled for the ones before it. */
    @SafeVarargs
    public static <T> void surprise(String label, OfOne<T> function, T... inputs) {
        expectCompiled(function.getClass(), "apply");
        Cases cases = i -> function.apply(inputs[i]);
        StringBuilder line = new StringBuilder();
        for (int newest = 0; newest < inputs.length; newest++) {
            Set<String> outcomes = new LinkedHashSet<>();
            outcomes.add(text(outcome(cases, newest)));
            for (int call = 0; call < WARM; call++) {
                int index = call % (newest + 1);
                Object outcome = outcome(cases, index);
                if (index == newest) outcomes.add(text(outcome));
            }
            line.append(String.join(" BUT THEN ", outcomes)).append(' ');
        }
        print(label, line.toString().trim());
    }

    /** Lets each event happen while the probe is compiled, and prints what it says before and after. */
    public static void across(String label, Check.Value probe, Check.Action... events) throws Throwable {
        expectCompiled(probe.getClass(), "get");
        Cases cases = i -> probe.get();
        Set<String> outcomes = new LinkedHashSet<>();
        for (int done = 0; done <= events.length; done++) {
            if (done > 0) events[done - 1].run();
            String stage = String.valueOf(done).concat("=");
            for (int call = 0; call < WARM; call++) outcomes.add(stage.concat(text(outcome(cases, call))));
        }
        print(label, String.join(" ", outcomes));
    }

    // ---- Methods ----

    /**
     * Tries each public method of the class, by reflection. Its parameters say how:
     *
     * <ul>
     * <li>(boolean rare) or (int x, boolean rare): often with false, then once with true, whose outcome is printed;
     * <li>(int): with each of the values, for a digest;
     * <li>(int, int): the same, with each pair of a few edge values.
     * </ul>
     */
    public static void run(Class<?> subject, int[] values) {
        for (Method method : methodsOf(subject)) {
            expectCompiled(subject, method.getName());
            Class<?>[] types = method.getParameterTypes();
            if (types[types.length - 1] == boolean.class) {
                Cases cases = i -> types.length == 1 ? call(method, i == WARM) : call(method, i, i == WARM);
                for (int i = 0; i < WARM; i++) outcome(cases, i);
                print(method.getName(), text(outcome(cases, WARM)));
            } else if (types.length == 1) {
                print(method.getName(), digest(values.length, i -> call(method, values[i])));
            } else {
                print(method.getName(), digest(FEW * FEW, i -> call(method, INTS[i / FEW], INTS[i % FEW])));
            }
        }
    }

    public static void run(Class<?> subject) { run(subject, INTS); }

    public static List<Method> methodsOf(Class<?> subject) {
        List<Method> methods = new ArrayList<>();
        for (Method method : subject.getDeclaredMethods()) {
            if (Modifier.isPublic(method.getModifiers()) && !method.getName().equals("main")) methods.add(method);
        }
        methods.sort(Comparator.comparing(Method::getName));
        return methods;
    }

    /** What a static method returns, or the name of what it throws. */
    public static Object call(Method method, Object... arguments) {
        try {
            return method.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            return nameOf(e.getCause());
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    // ---- What both kinds share ----

    public static void print(String label, String text) { System.out.println(label.concat(": ").concat(text)); }

    public static long mix(long digest, long value) { return Long.rotateLeft(digest, 5) * 1000003 + value; }

    private static void expectCompiled(Class<?> holder, String method) {
        ERRORS.print(String.join("", "trial ", holder.getName(), "::", method, "\n"));
    }

    /** Enough for a compilation, for another after a failed speculation, and for that code to meet every case. */
    private static int roundsFor(int count) { return 2 + 2 * WARM / count; }

    private static String digest(int count, Cases cases) {
        long digest = 0;
        for (int call = 0; call < roundsFor(count) * count; call++) {
            Object outcome = outcome(cases, call % count);
            digest = mix(digest, outcome instanceof Long bits ? bits : text(outcome).hashCode());
        }
        return Long.toHexString(digest);
    }

    private static Object outcome(Cases cases, int index) {
        try {
            return cases.run(index);
        } catch (Throwable thrown) {
            return nameOf(thrown);
        }
    }

    private static String nameOf(Throwable thrown) {
        if (thrown instanceof AssertionError failure) throw failure;
        return thrown.getClass().getSimpleName();
    }

    private static String text(Object value) {
        if (value instanceof Class<?> type) return type.getName();
        if (value == null || !value.getClass().isArray()) return String.valueOf(value);
        String text = Arrays.deepToString(new Object[] {value});
        return value.getClass().getSimpleName().concat(text.substring(1, text.length() - 1));
    }
}
