import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import sun.misc.Unsafe;

/** The classes, constants and small methods that a probe can name. */
class World {
    /** Read as a reference it is an address that nothing maps, so a load from the wrong place does not go unseen. */
    static final int POISON = 0x7ffffff0;

    interface Face {
        int apply(int value);
        default int twice(int value) { return apply(apply(value)); }
    }

    /** Some nodes have it, and others do not. */
    interface Marked {}

    static class Node implements Face, Cloneable {
        final int id;
        int i, k;
        long j;
        float f;
        double d;
        byte b;
        short s;
        char c;
        boolean z;
        volatile int v;
        Node next;
        Object item;

        Node(int id) { this.id = i = id; }
        Node(int id, Node next) {
            this(id);
            this.next = next;
        }
        public int apply(int value) { return i + value; }
        synchronized int add(int value) { return i += value; }
        synchronized int addOrFail(boolean fails) { return i += Opaque.failIf(fails, i); }
        final Node copy() throws CloneNotSupportedException { return (Node) super.clone(); }
    }

    static class Branch extends Node implements Marked {
        Branch(int id, Node next) { super(id, next); }
        public int apply(int value) { return k++ ^ value; }
    }

    static final class Twig extends Branch {
        Twig(int id, Node next) { super(id, next); }
        public int twice(int value) { return 100 / value; }
    }

    /** It has poison wherever a Node has a field. */
    static final class Plain implements Face {
        int a = POISON, b = a, c = a, d = a, e = a, f = a, g = a, h = a, i = a, j = a, k = a, l = a, m = a, n = a,
            o = a, p = a;
        public int apply(int value) { return value * 3; }
    }

    record Pair(int number, Node node) implements Face {
        public int apply(int value) { return value - number; }
    }

    record Holder(Object value) {}

    static final class Failure extends RuntimeException {
        final int value;

        Failure(int value) {
            super(null, null, false, false);
            this.value = value;
        }
    }

    /** Another thread writes `data` and then `isReady`, unless the patience is too short to wait for that. */
    static final class Signal {
        long patience;
        int data;
        volatile boolean isReady;
    }

    static int si;
    static long sj;
    static double sd;
    static byte sb;
    static volatile int sv;
    static Node shared;
    static Object sunk;

    static final Node NODE = new Node(7);
    static final Plain PLAIN = new Plain();
    static final Pair PAIR = new Pair(POISON, NODE);
    static final int[] INTS = new int[16];
    static final Node[] NODES = new Node[8];
    static final Object BOX = POISON, WIDE_BOX = (long) POISON << 32 | POISON;
    static final Holder HOLDS_PLAIN = new Holder(PLAIN), HOLDS_NODE = new Holder(NODE), HOLDS_NULL = new Holder(null);

    /** These take an int and return one. */
    static final MethodHandle NEGATE, APPLY, CHOOSE, RECOVER, DIAL;
    static final MethodHandle MAKE, VIRTUAL, INTERFACE;
    static final CallSite SITE;
    static final MutableCallSite DIAL_SITE;
    static final VarHandle FIELD, LONG_FIELD, LINK, ELEMENT, REFERENCE, BYTES_AS_INT, BYTES_AS_LONG;
    static final Unsafe UNSAFE;
    static final long FIELD_OFFSET, LINK_OFFSET;

    static {
        try {
            var lookup = MethodHandles.lookup();
            var unary = MethodType.methodType(int.class, int.class);
            NEGATE = lookup.findStatic(Math.class, "negateExact", unary);
            VIRTUAL = lookup.findVirtual(Node.class, "apply", unary);
            INTERFACE = lookup.findVirtual(Face.class, "twice", unary);
            APPLY = VIRTUAL.bindTo(NODE);
            var isOdd = lookup.findStatic(World.class, "isOdd", unary.changeReturnType(boolean.class));
            CHOOSE = MethodHandles.guardWithTest(isOdd, NEGATE, APPLY);
            RECOVER = MethodHandles.catchException(NEGATE, ArithmeticException.class,
                                                   MethodHandles.dropArguments(APPLY, 0, ArithmeticException.class));
            MAKE = lookup.findConstructor(Node.class, MethodType.methodType(void.class, int.class));
            SITE = new ConstantCallSite(APPLY);
            DIAL_SITE = new MutableCallSite(APPLY);
            DIAL = DIAL_SITE.dynamicInvoker();
            FIELD = lookup.findVarHandle(Node.class, "i", int.class);
            LONG_FIELD = lookup.findVarHandle(Node.class, "j", long.class);
            LINK = lookup.findVarHandle(Node.class, "next", Node.class);
            ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);
            REFERENCE = MethodHandles.arrayElementVarHandle(Object[].class);
            BYTES_AS_INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
            BYTES_AS_LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
            var instance = Unsafe.class.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            UNSAFE = (Unsafe) instance.get(null);
            FIELD_OFFSET = UNSAFE.objectFieldOffset(Node.class.getDeclaredField("i"));
            LINK_OFFSET = UNSAFE.objectFieldOffset(Node.class.getDeclaredField("next"));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    /** Undoes whatever a probe can do, so that its checksum does not depend on those before it. */
    static void reset() {
        sd = sj = sv = si = sb = 1;
        sunk = null;
        shared = new Node(3, NODE);
        wipe(NODE);
        Arrays.fill(INTS, POISON);
        Arrays.fill(NODES, NODE);
        if (DIAL_SITE.getTarget() != APPLY) DIAL_SITE.setTarget(APPLY);
    }

    static void wipe(Node node) {
        node.d = node.f = node.j = node.v = node.i = node.k = node.s = node.b = 5;
        node.c = 5;
        node.z = false;
        node.item = node.next = NODE;
    }

    // javac sees no constant in these, and the compiler does once it has inlined them.
    static int sameInt(int value) { return value; }
    static long sameLong(long value) { return value; }
    static float sameFloat(float value) { return value; }
    static double sameDouble(double value) { return value; }
    static Object same(Object value) { return value; }

    /** Inlined, it has a test at either end of most small ranges, which is folded wrongly if the range is wrong. */
    static int stairs(int v) {
        return bit(v < -16) + bit(v < -15) + bit(v < -8) + bit(v < -7) + bit(v < -6) + bit(v < -4) + bit(v < -3)
            + bit(v < -2) + bit(v < -1) + bit(v < 0) + bit(v < 1) + bit(v < 2) + bit(v < 3) + bit(v < 4) + bit(v < 5)
            + bit(v < 6) + bit(v < 7) + bit(v < 8) + bit(v < 9) + bit(v < 14) + bit(v < 15) + bit(v < 16) + bit(v < 31)
            + bit(v < 32) + bit(v < 63) + bit(v < 64);
    }

    static boolean isOdd(int value) { return (value & 1) != 0; }
    static int bit(boolean value) { return value ? 1 : 0; }
    static long bits(double value) { return Double.doubleToLongBits(value); }
}
