// flags: -Dsun.reflect.inflationThreshold=1000000 -XX:CompileCommand=dontinline,*::opaque*
// flags: -Xmx16m -Xmn1m
// compiles: OperandForms::narrowValuesComparedInMemory OperandForms::argumentsOnTheThread
// compiles: OperandForms::storeAfterCallMarksCard
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.atomic.AtomicLong;

/** The forms that an instruction's operands take, and the checks, stores and card marks that lowering leaves out. */
public class OperandForms extends Trials {
    public static void main(String[] args) { run(OperandForms.class); }

    public static long rotations(int x) {
        long wide = x * 0x100000001L + 5;
        return mix(
            mix(Integer.rotateLeft(x, 7) + Integer.rotateRight(x, 33), Integer.rotateLeft(x, 32)),
            Long.rotateLeft(wide, 1) + Long.rotateRight(wide, 32) + (wide << 12 | wide >>> 20) + (x << 9 | x >> 23));
    }

    public static long maskedLoads(int x) {
        long digest = mix(opaqueData(x).b & 0xff, opaqueData(x).s & 0xffff);
        digest = mix(digest, (opaqueData(x).b & 0xffff) + (opaqueData(x).s & 0xff));
        byte twiceUsed = opaqueData(x).b;
        return mix(digest, (twiceUsed & 0xff) * 1000 + twiceUsed + ((opaqueData(x).b & 0xff) == 128 ? 7 : 0));
    }

    static class Data {
        boolean z;
        byte b, b2;
        char c;
        short s;
        int i, after;
        long j;
        float f;
        double d;
        Object o;
    }
    static final Data DATA = new Data();
    static Data opaqueData(int x) {
        Data data = DATA;
        data.z = (x & 1) != 0;
        data.b = (byte) x;
        data.b2 = -1;
        data.c = (char) x;
        data.s = (short) x;
        data.i = x;
        data.after = -1;
        data.j = (long) x << 31;
        data.f = x / 3f;
        data.d = x / 7.0;
        data.o = x > 3 ? data : null;
        return data;
    }
    static Data opaqueOrNull(boolean isNull) { return isNull ? null : DATA; }
    static <T> T opaque(T value) { return value; }
    static int marks;

    // ---- Loads that become operands. Each call makes the next test read memory again. ----

    public static int narrowValuesComparedInMemory(int x) {
        marks = 0;
        if (opaqueData(x).b == 127) marks += 1;
        if (opaqueData(x).b == -128) marks += 2;
        if (opaqueData(x).b != 0) marks += 4;
        if (opaqueData(x).b < 5) marks += 8;
        if (opaqueData(x).c == 128) marks += 16;
        if (opaqueData(x).c == 65535) marks += 32;
        if (opaqueData(x).c > 127) marks += 64;
        if (opaqueData(x).c != 1) marks += 128;
        if (opaqueData(x).s == -1) marks += 256;
        if (opaqueData(x).s <= 2) marks += 512;
        if (opaqueData(x).s == 127) marks += 1024;
        if (opaqueData(x).z) marks += 2048;
        return marks;
    }
    public static int wholeValuesComparedInMemory(int x, int y) {
        marks = 0;
        if (opaqueData(x).i < y) marks += 1;
        if (y < opaqueData(x).i) marks += 2;
        if (opaqueData(x).i >= 2) marks += 4;
        if (2 >= opaqueData(x).i) marks += 8;
        if (opaqueData(x).j > y) marks += 16;
        if (opaqueData(x).j == 1L << 32) marks += 32;
        if (opaqueData(x).j <= -1) marks += 64;
        if (opaqueData(x).o == null) marks += 128;
        if (opaqueData(x).o == DATA) marks += 256;
        if (opaqueData(x).b == y) marks += 512;
        if (opaqueData(x).f < y) marks += 1024;
        if (y >= opaqueData(x).d) marks += 2048;
        return marks;
    }
    public static int masksAsTests(int x, int y) {
        marks = 0;
        long wide = (long) x << 31;
        if ((x & y) == 0) marks += 1;
        if ((x & 128) != 0) marks += 2;
        if ((x & MIN + 1) < 0) marks += 4;
        if ((x & -2) > 0) marks += 8;
        if ((x & 3) == 1) marks += 16;
        if ((wide & 1L << 31) != 0) marks += 32;
        if ((wide & 1L << 32) == 0) marks += 64;
        if ((wide & -2L) != 0) marks += 128;
        if ((opaqueData(x).i & y + 1) == 0) marks += 256;
        int kept = x & 6;
        if (kept != 0) marks += 4096 * kept;
        return marks;
    }
    public static long integerOperandsInMemory(int x, int y) {
        long sum = y - opaqueData(x).i;
        sum = sum * 31 + (opaqueData(x).i - y);
        sum = sum * 31 + (opaqueData(x).i * y);
        sum = sum * 31 + (y + opaqueData(x).b);
        sum = sum * 31 + (y ^ opaqueData(x).c);
        sum = sum * 31 + (opaqueData(x).s | y);
        sum = sum * 31 + (opaqueData(x).i << y);
        sum = sum * 31 + (y >> opaqueData(x).i);
        sum = sum * 31 + (sum - opaqueData(x).j);
        sum = sum * 31 + (opaqueData(x).j - sum);
        sum = sum * 31 + (sum & opaqueData(x).j);
        sum = sum * 31 + (y / (opaqueData(x).i | 1));
        return sum;
    }
    public static int floatOperandsInMemory(int x, int y) {
        float f = y + 0.5f;
        double d = y + 0.25;
        return java.util.Arrays.hashCode(new double[] {f - opaqueData(x).f, opaqueData(x).f - f, f / opaqueData(x).f,
                                                       opaqueData(x).d / d, d * opaqueData(x).d, d % opaqueData(x).d});
    }
    public static int loadIsNotMovedPastStore(int x, int y) {
        Data data = opaqueData(x);
        int old = data.i;
        data.i = y;
        return y * 5 - old;
    }

    // ---- Constants and registers ----

    public static long constantsAroundThirtyTwoBits(int x) {
        long v = x;
        return (v + 0x7fffffffL) ^ (v + 0x80000000L) * 3 ^ (v - 0x80000000L) * 5 ^ (v - -0x80000000L) * 7
            ^ (v & 0xffffffffL) * 9 ^ (v | -0x80000001L) * 11 ^ v * 0x80000000L ^ (x - MIN);
    }
    public static long constantsStored(int x) {
        Data data = opaqueData(x);
        data.j = 0x80000000L;
        data.d = -0.0;
        data.f = -0f;
        data.b = -128;
        data.c = 65535;
        data.i = MIN;
        data.o = null;
        data = opaque(data);
        return data.j + Double.doubleToRawLongBits(data.d) + Float.floatToRawIntBits(data.f) * 3L + data.b + data.b2
            + data.c + data.s + data.i + data.after;
    }
    public static double resultInRightOperandsRegister(int x, int y) {
        double kept = x + 0.5, d = y;
        float keptFloat = x + 0.25f, f = y;
        for (int i = 0; i < 3; i++) {
            d = kept - d;
            d = kept / d;
            f = keptFloat / f;
            f = keptFloat - f;
        }
        return d + f + kept + keptFloat;
    }
    public static long divisionsKeepTheirOperands(int x, int y) {
        long wide = (long) x << 32;
        return x / y + 3L * (x % y) + wide / y + 5 * (wide % y) + Math.multiplyHigh(wide, (long) y << 20) + x + 7L * y;
    }
    public static long negativeIntsAsIndexAndLong(int x) {
        int[] table = opaque(new int[] {1, 2, 3, 4});
        int cut = (int) (opaqueWide(x) >> 1);
        return table[(int) opaqueWide(x & 3)] + (long) cut + Float.floatToRawIntBits(-(float) x);
    }
    static long opaqueWide(int x) { return x + (7L << 32); }
    public static double manyValuesRotate(int x) {
        // More than there are registers, so the cycle of moves goes through stack slots.
        long a = x + 0L * MAX, b = x + 1L * MAX, c = x + 2L * MAX, d = x + 3L * MAX, e = x + 4L * MAX, f = x + 5L * MAX,
             g = x + 6L * MAX, h = x + 7L * MAX, i = x + 8L * MAX, j = x + 9L * MAX, k = x + 10L * MAX,
             l = x + 11L * MAX, m = x + 12L * MAX, n = x + 13L * MAX, o = x + 14L * MAX, p = x + 15L * MAX;
        double u = x, v = 0.5, w = -0.0;
        for (int round = 0; round < (x & 7); round++) {
            long first = a;
            a = b;
            b = c;
            c = d;
            d = e;
            e = f;
            f = g;
            g = h;
            h = i;
            i = j;
            j = k;
            k = l;
            l = m;
            m = n;
            n = o;
            o = p;
            p = first;
            double old = u;
            u = v;
            v = w;
            w = old;
            if (round == 2) opaqueWide(x);
        }
        return 1 * a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k + 12 * l + 13 * m
            + 14 * n + 15 * o + 16 * p + u + 2 * v + 4 * w;
    }

    // ---- Calls ----

    static long opaqueSix(int a, int b, int c, int d, int e, int f) {
        return ((((a * 3L + b) * 3 + c) * 3 + d) * 3 + e) * 3 + f;
    }
    static long opaqueShuffle(int a, int b, int c, int d, int e, int f) { return opaqueSix(b, a, d, e, c, a) + f; }
    public static long argumentsChangePlaces(int x, int y) { return opaqueShuffle(x, y, x + 1, y + 2, 5, x ^ y); }
    static long opaqueMany(int a, long b, float c, double d, Object e, int f, int g, long h, float i, double j,
                           Object k, byte l) {
        return opaqueSix(a, f, g, Float.floatToRawIntBits(c), Float.floatToRawIntBits(i), l) + 3 * b + 5 * h
            + 7 * Double.doubleToRawLongBits(d) + Double.doubleToRawLongBits(j)
            + (e == k          ? 1
                   : k == DATA ? 2
                               : 3);
    }
    public static long argumentsOnTheThread(int x, int y) {
        return opaqueMany(x, y, x, y, DATA, -x, -y, (long) x << 33, -y, -x, opaque("k"), (byte) x);
    }
    public static long constantArguments(int x) {
        return opaqueMany(-1, 1L << 31, -0f, -0.0, null, 0, -1, 0x180000000L, -1f, 0.1, DATA, (byte) -1)
            + 3 * opaqueMany(x, 0, 0, 0, DATA, 0, 0, -1, 0, 0, null, (byte) 0);
    }
    // So many methods that some do not lie where the first probe of the itable looks.
    interface Wide {
        default int a(int x) { return x + 0; }
        default int b(int x) { return x + 1; }
        default int c(int x) { return x + 2; }
        default int d(int x) { return x + 3; }
        default int e(int x) { return x + 4; }
        default int f(int x) { return x + 5; }
        default int g(int x) { return x + 6; }
        default int h(int x) { return x + 7; }
        default int i(int x) { return x + 8; }
        default int j(int x) { return x + 9; }
        default int k(int x) { return x + 10; }
        default int l(int x) { return x + 11; }
    }
    static class Wide0 implements Wide {
        public int a(int x) { return x * 2; }
    }
    static class Wide1 implements Wide {
        public int c(int x) { return x * 3; }
    }
    static class Wide2 implements Wide {
        public int e(int x) { return x * 4; }
    }
    static class Wide3 implements Wide {
        public int g(int x) { return x * 5; }
    }
    static class Wide4 implements Wide {
        public int i(int x) { return x * 6; }
    }
    static class Wide5 implements Wide {
        public int l(int x) { return x * 7; }
    }
    static final Wide[] WIDES = {new Wide0(), new Wide1(), new Wide2(), new Wide3(), new Wide4(), new Wide5()};
    public static int interfaceCalls(int x) {
        int sum = x;
        for (Wide w : WIDES) sum = w.a(w.b(w.c(w.d(w.e(w.f(w.g(w.h(w.i(w.j(w.k(w.l(sum))))))))))));
        return sum;
    }

    static final MethodHandle[] HANDLES = new MethodHandle[3];
    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodType type = MethodType.methodType(int.class, int.class);
            HANDLES[0] = lookup.findVirtual(Wide.class, "a", type);
            HANDLES[1] = lookup.findVirtual(Wide.class, "l", type);
            HANDLES[2] = lookup.findVirtual(Wide0.class, "a", type).asType(HANDLES[0].type());
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
    static class BelowWide0 extends Wide0 {
        public int a(int x) { return ~x; }
    }
    public static int handlesThatAreNotConstants(int x) throws Throwable {
        int sum = (int) HANDLES[2].invokeExact(x > 3 ? WIDES[0] : new BelowWide0(), x);
        for (Wide w : WIDES) sum = (int) HANDLES[x & 1].invokeExact(w, sum);
        return sum;
    }
    static final Object[] SAMPLES = {new Object(),  "text",       1,   2L, new Wide0(), new BelowWide0(), new int[0],
                                     new String[0], new Wide0[0], null};
    static final Class<?>[] CLASSES = {Number.class, Wide.class, Wide0.class, Object[].class};
    public static int classTestsThatJumpEitherWay(int x) {
        Object sample = SAMPLES[Math.floorMod(x, SAMPLES.length)];
        marks = 0;
        if (sample instanceof Number) marks += 1;
        if (!(sample instanceof Wide0)) marks += 2;
        if (sample instanceof Wide) marks += 4;
        if (!(sample instanceof Comparable)) marks += 8;
        if (sample instanceof Wide[] || sample instanceof Number || sample instanceof CharSequence) marks += 16;
        for (Class<?> type : CLASSES) marks = 2 * marks + (type.isInstance(sample) ? 1 : 0);
        return marks;
    }
    public static long atomicsKeepTheirOperands(int x, int y) {
        AtomicLong cell = new AtomicLong(x);
        long wide = (long) y << 32;
        boolean swapped = cell.compareAndSet(y, wide);
        long witness = cell.compareAndExchange(x, y), before = cell.getAndAdd(wide), last = cell.getAndSet(x);
        return (swapped ? 1 : 0) + 3 * witness + 5 * before + 7 * last + 11 * cell.get() + wide + y;
    }

    // ---- Null checks that an access makes ----

    static final class Reader {
        int value;
        int markThenRead() {
            marks++;
            return value;
        }
        int divideThenRead(int divisor) { return 100 / divisor + value; }
        int readOtherFirst(Data other) { return other.i + value; }
    }
    static int opaqueDivisor(boolean isZero) { return isZero ? 0 : 1; }
    static Reader opaqueReader(boolean isNull) { return isNull ? null : new Reader(); }
    public static int receiverIsCheckedBeforeCalleeStores(boolean rare) {
        marks = 0;
        try {
            return opaqueReader(rare).markThenRead();
        } catch (NullPointerException e) {
            return marks;
        }
    }
    public static int receiverIsCheckedBeforeCalleeDivides(boolean rare) {
        int divisor = opaqueDivisor(rare);
        return opaqueReader(rare).divideThenRead(divisor);
    }
    public static String receiverIsCheckedBeforeCalleeReads(boolean rare) {
        Data other = opaqueOrNull(rare);
        try {
            opaqueReader(rare).readOtherFirst(other);
            return "";
        } catch (NullPointerException e) {
            return e.getStackTrace()[0].getMethodName();
        }
    }
    public static int faultInArithmetic(int x, boolean rare) { return x * 3 - opaqueOrNull(rare).i; }
    public static double faultInFloatArithmetic(int x, boolean rare) {
        Data data = opaqueOrNull(rare);
        return (x + 0.5) / data.d;
    }
    public static int faultInComparison(int x, boolean rare) { return opaqueOrNull(rare).b == 1 ? 1 : 2; }
    public static void faultInReferenceStore(boolean rare) { opaqueOrNull(rare).o = DATA; }
    public static void faultInConstantStore(boolean rare) { opaqueOrNull(rare).j = 0; }
    static byte[] opaqueLarge(boolean isNull) { return isNull ? null : LARGE; }
    static final byte[] LARGE = new byte[100_000];
    public static int farElementOfNull(boolean rare) { return opaqueLarge(rare)[99_999]; }

    // ---- Stores into new objects ----

    static class Far {
        long f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15, f16, f17, f18, f19, f20, f21, f22,
            f23, f24, f25, f26, f27, f28, f29, f30, f31, f32, f33;
    }
    static Data shared;
    public static int zeroAfterOtherValue(int x) {
        Data data = new Data();
        shared = data;
        data.i = x;
        data.b = (byte) x;
        data.b2 = 1;
        data.o = DATA;
        data.i = 0;
        data.b = 0;
        data.o = null;
        return opaqueSum(data);
    }
    public static int zeroAfterOtherValueBeforePublishing(int x) {
        Data data = new Data();
        data.i = x;
        data.b = (byte) x;
        data.b2 = 1;
        data.o = DATA;
        data.i = 0;
        data.b = 0;
        data.o = null;
        data.f = -0f;
        data.d = -0.0;
        return opaqueSum(data);
    }
    public static int zeroAfterCallThatWrites(int x) {
        Data data = new Data();
        opaqueSet(data, x);
        data.i = 0;
        return opaqueSum(data);
    }
    public static int zeroIntoOlderObject(int x) {
        Data old = opaqueData(x), data = new Data();
        old.i = 0;
        return opaqueSum(old) + opaqueSum(data);
    }
    public static long zeroIntoFarField(int x) {
        Far far = new Far();
        far.f33 = far.f32 = far.f31 = far.f30 = x;
        far.f33 = far.f32 = far.f31 = far.f30 = 0;
        far = opaque(far);
        return far.f30 | far.f31 | far.f32 | far.f33;
    }
    static void opaqueSet(Data data, int x) { data.i = x; }
    static int opaqueSum(Data data) {
        return data.i + data.b + data.b2 + (data.o == null ? 0 : 1000) + Float.hashCode(data.f)
            + Double.hashCode(data.d) / 2;
    }

    // ---- Card marks. An object is made old, is given a young one, and must still have it after young collections.
    // ----

    static Object garbage;
    static void opaqueAge(boolean rare) {
        if (rare) System.gc();
    }
    static Object opaqueChurn(boolean rare, Object holder) {
        for (int i = 0; rare && i < 3000; i++) garbage = new long[128];
        Object held = holder instanceof Object[] array ? array[array.length - 1] : ((Data) holder).o;
        return ((int[]) held)[0];
    }
    static Object opaqueYoung(int x) { return new int[] {x}; }
    static Object opaqueAgeThenYoung(int x, boolean rare) {
        opaqueAge(rare);
        return new int[] {x};
    }
    public static Object storeAfterCallMarksCard(int x, boolean rare) {
        Data data = new Data();
        data.o = opaqueAgeThenYoung(x, rare);
        return opaqueChurn(rare, data);
    }
    public static Object storeAfterCallOnOnePathMarksCard(int x, boolean rare) {
        Data data = new Data();
        Object value = LAST;
        if (x % 2 == 0) value = opaqueAgeThenYoung(x, rare);
        data.o = value;
        return opaqueChurn(rare, data);
    }
    public static Object storeAfterCallOnTheOtherPathMarksCard(int x, boolean rare) {
        Data data = new Data();
        Object value;
        if (x % 2 != 0)
            value = LAST;
        else
            value = opaqueAgeThenYoung(x, rare);
        data.o = value;
        return opaqueChurn(rare, data);
    }
    static final int[] LAST = {-1};
    public static Object storeInLoopMarksCard(int x, boolean rare) {
        Object value = LAST;
        Data data = new Data();
        for (int i = 0;; i++) {
            data.o = value;
            if (i == 1) return opaqueChurn(rare, data);
            value = opaqueAgeThenYoung(x, rare);
        }
    }
    public static Object storeIntoEarlierObjectMarksCard(int x, boolean rare) {
        Data data = new Data();
        opaqueAge(rare);
        data.o = new int[] {x};
        return opaqueChurn(rare, data);
    }
    static int opaqueLength(boolean rare) { return rare ? 500_000 : 2; }
    public static Object storeIntoArrayBornOldMarksCard(int x, boolean rare) {
        int length = opaqueLength(rare);
        Object young = opaqueYoung(x);
        Object[] array = new Object[length];
        array[length - 1] = young;
        return opaqueChurn(rare, array);
    }

    // ---- Slow paths keep every register ----

    public static double valuesLiveAcrossAllocation(int x, boolean rare) {
        int[] kept = (int[]) opaqueYoung(x);
        double d = x;
        float f = x;
        long j = (long) x << 33;
        for (int i = opaqueLength(rare) / 200; i >= 0; i--) {
            garbage = new long[128];
            garbage = 1000L + j;
            d += 0.5;
            f += 0.25f;
            j += kept[0]++;
        }
        return d + f + j + kept[0];
    }
}
