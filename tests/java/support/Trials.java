import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;

/**
 * Runs each public static method of a class until it is compiled, and prints a line for it. The calls are reflective,
 * so each method is compiled on its own and knows nothing of its arguments. Its parameters say how it is run:
 *
 * <ul>
 * <li>(boolean rare) or (int x, boolean rare): often with false, then once with true, whose outcome is printed;
 * <li>(int): with each of the values, several times over, so that the last rounds run in code that has seen them all;
 * <li>(int, int): the same, with each pair of a few values.
 * </ul>
 */
public class Trials {
    public static final int MIN = Integer.MIN_VALUE, MAX = Integer.MAX_VALUE;
    public static final int WARM = 210; // above the threshold of every mode with -Xbatch
    private static final int[] EDGES = {0,     1,     -1,    2,      3,      4,   5,       6,       7,   15,  16,
                                        17,    -129,  -128,  -127,   126,    127, 128,     129,     255, 256, 32767,
                                        32768, 65535, 65536, -32768, -32769, MIN, MIN + 1, MAX - 1, MAX};
    private static final int[] FEW = {0, 1, -1, 2, 7, 128, MIN, MAX};

    public static void run(Class<?> subject) { run(subject, EDGES); }

    public static void run(Class<?> subject, int[] values) {
        for (Method method : methodsOf(subject)) {
            Class<?>[] types = method.getParameterTypes();
            boolean surprises = types[types.length - 1] == boolean.class;
            print(method, surprises ? surprise(method) : Integer.toHexString(sweep(method, values)));
        }
    }

    public static List<Method> methodsOf(Class<?> subject) {
        List<Method> methods = new ArrayList<>();
        for (Method method : subject.getDeclaredMethods()) {
            if (Modifier.isPublic(method.getModifiers()) && !method.getName().equals("main")) methods.add(method);
        }
        methods.sort(Comparator.comparing(Method::getName));
        return methods;
    }

    /** What the method returns, or the class of what it throws. */
    public static Object call(Method method, Object... arguments) {
        try {
            return method.invoke(null, arguments);
        } catch (InvocationTargetException e) {
            if (e.getCause() instanceof AssertionError failure) throw failure;
            return e.getCause().getClass().getName();
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    public static void print(Method method, String text) {
        System.out.println(method.getName().concat(": ").concat(text));
    }

    private static String surprise(Method method) {
        Object outcome = null;
        for (int i = 0; i <= WARM; i++) {
            outcome = method.getParameterCount() == 1 ? call(method, i == WARM) : call(method, i, i == WARM);
        }
        return outcome instanceof Object[] parts ? Arrays.deepToString(parts) : String.valueOf(outcome);
    }

    private static int sweep(Method method, int[] values) {
        int first = digest(method, values);
        for (int round = 1; round < 8; round++) {
            if (digest(method, values) != first) throw new AssertionError(method + " differs in round " + round);
        }
        return first;
    }

    private static int digest(Method method, int[] values) {
        int digest = 0;
        if (method.getParameterCount() == 1) {
            for (int x : values) digest = mix(digest, call(method, x));
        } else {
            for (int x : FEW) {
                for (int y : FEW) digest = mix(digest, call(method, x, y));
            }
        }
        return digest;
    }

    private static int mix(int digest, Object outcome) {
        long bits = outcome instanceof Long wide ? wide : outcome == null ? 0 : outcome.hashCode();
        return Long.hashCode((digest + bits) * 0x9E3779B97F4A7C15L) + 1;
    }
}
