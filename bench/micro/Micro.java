import java.util.function.IntUnaryOperator;

/** The Java side of the Google Benchmark programs. Each loop goes round `count` times. */
public class Micro implements IntUnaryOperator {
    private static final Micro[] KINDS = {new Micro(), new Micro(){public int applyAsInt(int x){return x + 2;
}
}
, new Micro() {
    public int applyAsInt(int x) { return x + 3; }
}, new Micro() {
    public int applyAsInt(int x) { return x + 4; }
}
}
;
private static final int[] NUMBERS = new int[1024];
private static final Object[] RING = new Object[1 << 16];
private int value;

public int applyAsInt(int x) { return x + 1; }
private synchronized int locked(int x) { return x + value; }
private static int sum(int x, int y) { return x + y; }

static long arithmetic(int count) {
    int x = 1;
    for (int i = 0; i < count; i++) x = (x * 31 + i) ^ (x >>> 3);
    return x;
}

static long arrayElements(int count) {
    for (int i = 0; i < count; i++) NUMBERS[i & 1023] += NUMBERS[(i + 7) & 1023] + 1;
    return NUMBERS[0];
}

static long fields(int count) {
    Micro object = KINDS[0];
    for (int i = 0; i < count; i++) object.value += object.value >> 1 ^ i;
    return object.value;
}

static long switches(int count) {
    int x = 0;
    for (int i = 0; i < count; i++) {
        switch (i & 3) {
            case 0 -> x += 3;
            case 1 -> x ^= i;
            case 2 -> x <<= 1;
            default -> x--;
        }
    }
    return x;
}

static long staticCall(int count) {
    int x = 0;
    for (int i = 0; i < count; i++) x = sum(x, i);
    return x;
}

static long oneReceiver(int count) {
    int x = 0;
    for (int i = 0; i < count; i++) x = KINDS[1].applyAsInt(x);
    return x;
}

static long fourReceivers(int count) {
    int x = 0;
    for (int i = 0; i < count; i++) x = KINDS[i & 3].applyAsInt(x);
    return x;
}

static long interfaceCall(int count) {
    IntUnaryOperator[] operators = KINDS;
    int x = 0;
    for (int i = 0; i < count; i++) x = operators[i & 3].applyAsInt(x);
    return x;
}

static long synchronizedCall(int count) {
    int x = 0;
    for (int i = 0; i < count; i++) x = KINDS[0].locked(x);
    return x;
}

static long shortLivedObject(int count) {
    for (int i = 0; i < count; i++) RING[i & 15] = new Micro();
    return count;
}

static long shortLivedArray(int count) {
    for (int i = 0; i < count; i++) RING[i & 15] = new int[32];
    return count;
}

/** Each collection finds the whole ring alive. */
static long survivingObject(int count) {
    for (int i = 0; i < count; i++) RING[i & (RING.length - 1)] = new Micro();
    return count;
}

/** Defines a new copy of Subject, calls it that often, and returns the nanoseconds of the slowest call. */
static long slowestCall(int count) throws Exception {
    byte[] bytes = Micro.class.getResourceAsStream("Subject.class").readAllBytes();
    Class<?> copy = new ClassLoader() {
        Class<?> define() { return defineClass(null, bytes, 0, bytes.length); }
    }.define();
    var subject = (IntUnaryOperator) copy.getConstructor().newInstance();
    long slowest = 0;
    for (int i = 0; i < count; i++) {
        long start = System.nanoTime();
        subject.applyAsInt(i);
        slowest = Math.max(slowest, System.nanoTime() - start);
    }
    return slowest;
}
}
