// also: deopt young
import java.lang.ref.WeakReference;
import java.util.Arrays;

/** Compiled code calls JNI functions by a way of its own, which must keep all that the interpreter's does. */
public class HotNatives extends Check {
    static native boolean asBoolean(long bits);
    static native byte asByte(long bits);
    static native char asChar(long bits);
    static native short asShort(long bits);
    static native int asInt(long bits);
    native float halve(float value);
    static native double weigh(byte i0, double d0, long i1, float d1, int[] i2, double d2, char i3, double d3,
                               double d4, double d5, int[] i4, double d6, double d7, float d8, short i5, double d9);
    static native Object around(Object kept, int references);
    static native void roundDownwards();
    static native void unregister();

    static Action action = () -> {};
    static double one = 1, tiny = 1e-30;

    static void inside() throws Throwable { action.run(); }

    static Object during(Action next, Object kept, int references) {
        action = next;
        return around(kept, references);
    }

    static int descend(int depth) { return asInt(depth) + descend(depth + 1); }

    static Object callers() {
        return Arrays.stream(new Throwable().getStackTrace()).skip(2).limit(3).map(e -> e.getMethodName()).toList();
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("signatures");
        long bits = 0x1234_5678_9abc_de82L;
        hot("results",
            ()
                -> all(asBoolean(bits), asBoolean(bits << 8), asByte(bits), (int) asChar(bits), asShort(bits),
                       (long) asInt(bits), new int[] {7}[asInt(1L << 32)], new HotNatives().halve(3)));
        hot("arguments",
            () -> weigh((byte) -1, 2, 3, 4, new int[5], 6, '\uffff', 8, 9, 10, null, 12, 13, 14, (short) -15, 16));
        for (int references : new int[] {0, 1, 200}) {
            hot("references", () -> all(during(() -> {}, "kept", references), during(() -> {}, null, references)));
        }
        hot("thrown", () -> during(() -> { throw new Error("inside"); }, "kept", 3));
        Object[] seen = {null};
        hot("trace", () -> during(() -> seen[0] = callers(), seen, 0));
        show("moved", () -> during(System::gc, new StringBuilder("young"), 2));
        WeakReference<Object> dropped = new WeakReference<>(during(() -> {}, new Object(), 100));
        show("let go", () -> collectUntil(() -> dropped.get() == null));
        unregister();
        hot("bound again", () -> during(() -> {}, "kept", 1));
        kind("overflow", () -> descend(0));
        // HotSpot would go on in that mode.
        for (int i = 0; i < 300 && System.getProperty("java.vm.name").contains("Tosca"); i++) checkRounding();
    }

    static void checkRounding() {
        roundDownwards();
        if (one - tiny != 1) throw new AssertionError("rounding");
    }
}
