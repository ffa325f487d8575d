import java.lang.invoke.CallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/** Methods that are never inlined: the compiler learns nothing from them, and must expect any effect. */
final class Opaque extends World {
    static byte[] garbage;

    static int number(int value) { return value; }
    static boolean truth(boolean value) { return value; }
    static Object object(Object value) { return value; }

    static int touch(Node node) { return node == null ? si++ : node.i++ + (int) node.j++ + si++; }
    static int touchInts(int[] array, int index) { return array[index]++; }

    /** More arguments than there are registers for. */
    static long spread(int a, long b, double c, Node d, int e, float f, int g, long h, double i, int j, Node k,
                       long l) {
        long sum = ((((a * 31L + b) * 31 + bits(c)) * 31 + glance(d)) * 31 + e) * 31 + bits(f);
        return (((((sum * 31 + g) * 31 + h) * 31 + bits(i)) * 31 + j) * 31 + glance(k)) * 31 + l;
    }

    static int failIf(boolean fails, int value) {
        if (fails) throw new Failure(value);
        return value;
    }

    /** Invalidates the callers that have inlined DIAL, while they wait for this call. */
    static int turnDialIf(int surprise) {
        if (surprise != 0) DIAL_SITE.setTarget(DIAL_SITE.getTarget() == APPLY ? CHOOSE : APPLY);
        return 1;
    }

    /** Probes run with a small young generation, so that a few of these calls bring on a collection. */
    static int litter() {
        garbage = new byte[16 << 10];
        return 1;
    }

    /** More litter than the young generation holds. */
    static void collect() {
        for (int k = 0; k < 40; k++) litter();
    }

    /** Returns a young object. In some calls, it first makes all others old. */
    static Node youngest(int small) {
        for (int k = 0; small == 0 && k < 4; k++) collect();
        return new Node(small, NODE);
    }

    /** Lets a probe know that a cast will pass, without the compiler knowing it. */
    static char kindOf(Object value) {
        if (value instanceof Node) return 'N';
        if (value instanceof int[]) return 'A';
        if (value instanceof Node[]) return 'R';
        if (value instanceof String) return 'S';
        if (value instanceof Integer) return 'I';
        if (value instanceof Long) return 'J';
        if (value instanceof Pair) return 'P';
        if (value instanceof Holder) return 'O';
        if (value instanceof Class) return 'C';
        if (value instanceof MethodHandle) return 'H';
        if (value instanceof VarHandle) return 'V';
        return value instanceof CallSite ? 'L' : '?';
    }

    /** The contents of an object, and a glance at those that it refers to. */
    static long digest(Object value) {
        long sum = glance(value);
        if (value instanceof Node node) {
            sum = ((sum * 31 + node.k) * 31 + node.j) * 31 + bits(node.f) * 7 + bits(node.d);
            sum = ((sum * 31 + node.b) * 31 + node.s) * 31 + node.c + bit(node.z) * 3 + node.v * 5L;
            return (sum * 31 + glance(node.next)) * 31 + glance(node.item);
        }
        if (value instanceof Object[] array) {
            for (Object element : array) sum = sum * 31 + glance(element);
            return sum;
        }
        if (value instanceof long[] array) return Arrays.hashCode(array);
        if (value instanceof byte[] array) return Arrays.hashCode(array);
        if (value instanceof char[] array) return Arrays.hashCode(array);
        if (value instanceof short[] array) return Arrays.hashCode(array);
        if (value instanceof float[] array) return Arrays.hashCode(array);
        if (value instanceof double[] array) return Arrays.hashCode(array);
        return value instanceof boolean[] array ? Arrays.hashCode(array) : sum;
    }

    /** An exception, with its place. The JDK's own frames and messages may differ from one VM to another. */
    static long trace(RuntimeException thrown) {
        long sum = glance(thrown);
        StackTraceElement[] frames = thrown.getStackTrace();
        for (StackTraceElement frame : frames) {
            if (!frame.getClassName().startsWith("Probe")) continue;
            sum = sum * 31 + frame.getLineNumber();
            if (frame == frames[0] && thrown instanceof IndexOutOfBoundsException)
                sum += thrown.getMessage().hashCode();
        }
        return sum;
    }

    private static long glance(Object value) {
        if (value == null) return -1;
        if (value instanceof Node node)
            return node.id * 31L + node.i + bit(node instanceof Branch) + bit(node instanceof Twig);
        if (value instanceof int[] array) return Arrays.hashCode(array);
        if (value instanceof String || value instanceof Number) return value.hashCode();
        if (value instanceof Failure failure) return failure.value;
        return value instanceof Throwable ? value.getClass().getName().hashCode() : kindOf(value);
    }
}
