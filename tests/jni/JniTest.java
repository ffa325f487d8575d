import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;

/** Drives library/natives.cpp, whose path is the argument. Every expectation here holds on HotSpot too. */
public class JniTest {
    static class Base {
        boolean z;
        byte b;
        char c;
        short s;
        int i;
        volatile long j;
        float f;
        double d;
        Object l;
        static long total;

        Base() {}

        Base(int i) { this.i = i; }

        String who() { return "base"; }

        static String join(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
            return z + " " + b + " " + (int) c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + l;
        }
    }

    static class Derived extends Base {
        @Override
        String who() {
            return "derived";
        }
    }

    static class Defined {}

    static native String spread(byte a, double b, char c, float d, Object e, double f, short g, double h, long i,
                                double j, int k, double l, Object m, double n, boolean o, double p, int q, float r,
                                double s);
    static native long sum(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k,
                           long l, long m, long n, long o, long p);
    static native boolean asBoolean(long bits);
    static native byte asByte(long bits);
    static native char asChar(long bits);
    static native short asShort(long bits);
    static native float half(float value);
    static native int overloaded(int value);
    static native int overloaded(String[] values);
    static native int odd_näme$();
    static native int registered();
    static native void unregister();
    static native void missing(int value, String[] values);
    synchronized native boolean holdsOwnLock();

    static native String callJoin(int form);
    static native String callWho(Base receiver, boolean isVirtual);
    static native Object construct(Class<?> type, int value);
    static native Object allocate(Class<?> type);
    static native void copyFields(Base from, Base to);
    static native Object[] reflectBack(Method method, Field field);
    static native Class<?> find(String name);
    static native Class<?> define(ClassLoader loader, byte[] bytes);
    static native void findMember(Class<?> holder, String name, String descriptor);
    static native Object[] describe(Class<?> type);
    static native int recurse(int depth);

    static native String throughUtf8(String text);
    static native String throughCritical(String text);
    static native String region(String text, int start, int length);
    static native int utfLength(String text);
    static native void doubleElements(int[] array, int mode);
    static native long[] slice(long[] array, int start, int length);
    static native void store(Object[] array, int index, Object value);
    static native void copyCritically(byte[] from, byte[] to);
    static native ByteBuffer rewrap(ByteBuffer buffer);

    static native void throwNew(Class<?> type, String message);
    static native Throwable catchFrom(Runnable action);
    static native Object checkReferences(Object argument);
    static native void exitUnowned(Object lock);

    static int again(int depth) { return depth == 0 ? 0 : 1 + recurse(depth - 1); }

    static void expect(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) throw new AssertionError("expected " + expected + ", got " + actual);
    }

    static Throwable expectThrown(Class<?> type, Runnable action) {
        try {
            action.run();
        } catch (Throwable thrown) {
            if (thrown.getClass() != type) throw new AssertionError("expected " + type, thrown);
            return thrown;
        }
        throw new AssertionError("expected " + type);
    }

    static void argumentsAndResults() {
        expect("-1 2 65535 4 5 6 -7 8 1099511627776 10 -11 12 null 14 1 16 17 18 19",
               spread((byte) -1, 2, '\uffff', 4, "12345", 6, (short) -7, 8, 1L << 40, 10, -11, 12, null, 14, true, 16,
                      17, 18, 19));
        expect(1496L, sum(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16));
        expect(true, asBoolean(2));
        expect(false, asBoolean(0x100));
        expect(-1, (int) asByte(0x12345ff));
        expect(0xffff, (int) asChar(-1));
        expect(-2, (int) asShort(0x7fffe));
        expect(1.25f, half(2.5f));
        expect(true, new JniTest().holdsOwnLock());
    }

    static void binding() {
        expect(6, overloaded(5));
        expect(3, overloaded(new String[3]));
        expect(7, odd_näme$());
        expect(42, registered());
        unregister();
        expectThrown(UnsatisfiedLinkError.class, JniTest::registered);
        expect(6, overloaded(5));
        expect("'void JniTest.missing(int, java.lang.String[])'",
               expectThrown(UnsatisfiedLinkError.class, () -> missing(0, null)).getMessage());
    }

    static void callsAndFields() throws Exception {
        for (int form = 0; form < 2; form++) expect("true -2 65533 -4 5 -6 7.5 8.5 nine", callJoin(form));
        expect("derived", callWho(new Derived(), true));
        expect("base", callWho(new Derived(), false));
        expectThrown(NullPointerException.class, () -> callWho(null, true));
        expect(9, ((Base) construct(Base.class, 9)).i);
        expect(Derived.class, allocate(Derived.class).getClass());
        expectThrown(InstantiationException.class, () -> allocate(Number.class));

        Base from = new Base(-5);
        from.z = true;
        from.b = -2;
        from.c = '\ufffd';
        from.s = -4;
        from.j = 1L << 50;
        from.f = 7.5f;
        from.d = -8.5;
        from.l = "nine";
        Base to = new Derived();
        copyFields(from, to);
        expect("true -2 65533 -4 -5 1125899906842624 7.5 -8.5 nine",
               Base.join(to.z, to.b, to.c, to.s, to.i, to.j, to.f, to.d, to.l));
        expect(1L << 50, Base.total);

        Method method = Base.class.getDeclaredMethod("who");
        Field field = Base.class.getDeclaredField("j");
        expect(new Object[] {method, field}, reflectBack(method, field));
        expect(20, recurse(20));
        for (int i = 0; i < 3; i++) expectThrown(StackOverflowError.class, () -> recurse(Integer.MAX_VALUE));
    }

    static void classes() throws Exception {
        expect(Base.class, find("JniTest$Base"));
        expect(int[][].class, find("[[I"));
        expectThrown(NoClassDefFoundError.class, () -> find("no/Such"));
        expectThrown(NoClassDefFoundError.class, () -> find("java.lang.String"));
        expectThrown(NoSuchMethodError.class, () -> findMember(Derived.class, "<init>", "(I)V"));
        expectThrown(NoSuchMethodError.class, () -> findMember(Derived.class, "who", "()I"));
        expectThrown(NoSuchFieldError.class, () -> findMember(Derived.class, "total", "J"));
        expectThrown(NullPointerException.class, () -> findMember(null, "who", "()I"));
        expectThrown(NullPointerException.class, () -> findMember(null, "total", "J"));
        expect(new Object[] {Base.class, Base.class.getModule()}, describe(Derived.class));
        expect(new Object[] {null, Object.class.getModule()}, describe(Runnable.class));

        byte[] bytes = Files.readAllBytes(Path.of(JniTest.class.getResource("JniTest$Defined.class").toURI()));
        ClassLoader loader = new ClassLoader(null) {};
        expect(loader, define(loader, bytes).getClassLoader());
        expectThrown(ClassFormatError.class, () -> define(new ClassLoader(null) {}, Arrays.copyOf(bytes, 20)));
    }

    static void stringsAndArrays() {
        for (String text : new String[] {"", "plain", "caf\u00e9\0", "\u4e2d\ud83d\ude00\ud800"}) {
            expect(text, throughUtf8(text));
            expect(text, throughCritical(text));
        }
        expect(1 + 2 + 2 + 3 + 6, utfLength("a\0\u00e9\u4e2d\ud83d\ude00"));
        expect("\u00e9\u4e2d", region("a\u00e9\u4e2db", 1, 2));
        expectThrown(StringIndexOutOfBoundsException.class, () -> region("abc", 2, Integer.MAX_VALUE));

        int[] numbers = {1, 2};
        doubleElements(numbers, 0);
        doubleElements(numbers, 2); // JNI_ABORT
        expect(new int[] {2, 4}, numbers);
        expect(new long[] {2, 3}, slice(new long[] {1, 2, 3}, 1, 2));
        expect("Array region 2..4 out of bounds for length 3",
               expectThrown(ArrayIndexOutOfBoundsException.class, () -> slice(new long[3], 2, 2)).getMessage());
        expectThrown(NegativeArraySizeException.class, () -> slice(new long[3], 0, -1));
        expectThrown(ArrayStoreException.class, () -> store(new String[1], 0, 1));
        expectThrown(ArrayIndexOutOfBoundsException.class, () -> store(new String[1], 1, null));

        ByteBuffer direct = ByteBuffer.allocateDirect(8).putLong(0, 77);
        expect(direct, rewrap(direct));
        expect(null, rewrap(ByteBuffer.allocate(8)));
    }

    static void criticalSectionsDuringCollections() throws InterruptedException {
        Thread collector = new Thread(() -> {
            for (int i = 0; i < 10; i++) System.gc();
        });
        collector.start();
        byte value = 0;
        do {
            byte[] from = new byte[4096];
            byte[] to = new byte[from.length];
            Arrays.fill(from, ++value);
            copyCritically(from, to);
            expect(from, to);
        } while (collector.isAlive());
        collector.join();
    }

    static void exceptionsAndReferences() {
        expect(
            "why",
            expectThrown(IllegalStateException.class, () -> throwNew(IllegalStateException.class, "why")).getMessage());
        expect(null, expectThrown(Error.class, () -> throwNew(Error.class, null)).getMessage());
        RuntimeException thrown = new RuntimeException();
        expect(thrown, catchFrom(() -> { throw thrown; }));
        expect(null, catchFrom(() -> {}));
        Object argument = new Object();
        expect(argument, checkReferences(argument));
        expectThrown(IllegalMonitorStateException.class, () -> exitUnowned(argument));
    }

    public static void main(String[] arguments) throws Exception {
        System.load(arguments[0]);
        argumentsAndResults();
        binding();
        callsAndFields();
        classes();
        stringsAndArrays();
        criticalSectionsDuringCollections();
        exceptionsAndReferences();
    }
}
