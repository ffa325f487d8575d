import java.util.ArrayList;
import java.util.List;

/**
 * The arguments of a probe: one method for each kind of variable in the grammar. A benign value passes every check
 * that the grammar puts it to, and a hostile one may fail any. Some kinds are unsafe even in a benign call, and the
 * grammar uses those behind a test.
 */
class Inputs extends World {
    private static final String[] TEXTS = {"register", "tos\u0161cache", "register machine, and more of it",
                                           "caf\u00e9 au lait", "\u0161\u0161 a long text of wide characters"};
    private static final Object[] CONSTANTS = {NODE,  INTS,  NODES,      TEXTS[0], BOX,   WIDE_BOX, PAIR, Node.class,
                                               APPLY, PLAIN, HOLDS_NODE, NEGATE,   FIELD, SITE,     null};
    private static final Class<?>[] TYPES = {Node.class,  Branch.class, Face.class,     Object.class, int.class,
                                             int[].class, Node[].class, Object[].class, String.class, Twig.class};

    /** The ways of being hostile. A call has only some, or the commonest failure would always hide the others. */
    private static final int NULLS = 1, LENGTHS = 2, CLASSES = 4, NUMBERS = 8, BRANCHES = 16, ALL_VICES = 31;

    /** What the current call was given, and may have changed. */
    static final List<Object> given = new ArrayList<>();
    /** Of eight values, how many are hostile in the current call. */
    private static int hostility;
    private static int vices;
    /** The constants in the probe's text. Values beside them are likely to lie on the edge of some test. */
    static long[] landmarks;
    static int longLoopsLeft, signalsLeft;

    private static long state;
    private static long habits;

    /** Habits are the same in each call of a method, and decide what its profile is like. */
    static void beginCall(long method, int round, boolean isHostile) {
        habits = scramble(method);
        state = scramble(habits + round);
        hostility = isHostile ? 2 * (1 + below(4)) : 0;
        vices = below(4) == 0 ? ALL_VICES : 1 << below(5) | 1 << below(8);
        given.clear();
    }

    private static long scramble(long value) {
        value = (value + 1) * 0x9e3779b97f4a7c15L;
        value = (value ^ value >>> 32) * 0xd6e8feb86659fd93L;
        return value ^ value >>> 32;
    }

    private static long next() { return state = scramble(state); }
    static int below(int limit) { return (int) ((next() >>> 33) % limit); }
    private static boolean isHostile(int vice) { return (vices & vice) != 0 && below(8) < hostility; }
    private static boolean isAbsent() { return isHostile(NULLS) && below(3) != 0; }

    /** One of so many. For a given parameter it is always the same, or one of two, or any. */
    private static int habitual(int limit) {
        habits = scramble(habits);
        int first = (int) (habits >>> 40), variety = (int) habits & 3;
        return (first + below(isHostile(CLASSES) || variety == 3 ? limit : variety == 2 ? 2 : 1)) % limit;
    }

    private static <T> T give(T value) {
        given.add(value);
        return value;
    }

    /** Now and then an earlier argument, so that two parameters are the same object. */
    private static <T> T aliasOr(T fresh) {
        Object earlier = given.isEmpty() || below(3) != 0 ? null : given.get(below(given.size()));
        @SuppressWarnings("unchecked")
        T chosen = earlier != null && earlier.getClass() == fresh.getClass() ? (T) earlier : give(fresh);
        return isAbsent() ? null : chosen;
    }

    static long drawLong() {
        return switch (below(5)) {
            case 0 -> Kit.LONGS[below(Kit.LONGS.length)];
            case 1 -> Kit.INTS[below(Kit.INTS.length)];
            case 2 -> landmarks[below(landmarks.length)] * (below(4) == 0 ? below(9) - 4 : 1) + below(3) - 1;
            default -> next() >> below(64);
        };
    }
    static int drawInt() { return (int) drawLong(); }
    static double drawDouble() { return below(2) == 0 ? Kit.DOUBLES[below(Kit.DOUBLES.length)] : drawLong() / 4.0; }
    static float drawFloat() { return (float) drawDouble(); }

    static int drawSmall() { return below(20) - 3; }
    static int drawIndex() {
        return !isHostile(NUMBERS) ? below(8) : below(4) == 0 ? drawInt() : below(2) == 0 ? -1 : 8 + below(5);
    }
    static int drawCounter() { return drawIndex(); }
    static int drawCount() { return isHostile(NUMBERS) ? below(16) - 2 : 4 + below(5); }
    static int drawDivisor() { return isHostile(NUMBERS) ? -below(2) : drawInt() | 1; }
    /** Zero in a benign call. */
    static int drawNudge() { return isHostile(NUMBERS) ? (below(2) * 2 - 1) * (1 + below(4) / 3) : 0; }
    /** Zero in a benign call. Each bit stands for one branch that has never been taken. */
    static int drawSurprise() { return isHostile(BRANCHES) ? 1 << below(4) | below(16) : 0; }
    static boolean drawFlag() { return habitual(2) == 0; }

    /** In the very first call, and in one hostile one, enough for on-stack replacement. */
    static int drawTrips() {
        boolean isLong = longLoopsLeft == 2 || (longLoopsLeft == 1 && hostility > 0);
        if (isLong) longLoopsLeft--;
        return isLong ? 1040 + below(20) : 3;
    }

    private static Node newNode(int kind) {
        Node last = new Node(below(100));
        last.next = last;
        int id = drawInt();
        Node node = kind == 4 ? new Branch(id, last) : kind == 5 ? new Twig(id, last) : new Node(id, last);
        node.item = last;
        node.j = next();
        node.c = (char) (below(4) - 2);
        node.d = node.f = node.k = node.s = node.b = (byte) next();
        return node;
    }

    static Node drawNode() {
        Node node = newNode(habitual(6));
        give(node.next);
        if (isAbsent() && below(2) == 0) node.next = null;
        if (isHostile(CLASSES)) node.item = PLAIN;
        return aliasOr(node);
    }
    static Node drawMaybe() { return below(3) == 0 ? null : give(newNode(0)); }

    static Face drawFace() {
        int kind = habitual(6);
        return isAbsent() ? null : kind == 0 ? PLAIN : kind == 1 ? PAIR : give(newNode(kind));
    }

    static Object drawAny() { return below(4) == 0 ? give(newNode(below(6))) : CONSTANTS[below(CONSTANTS.length)]; }
    /** A Node in a benign call. */
    static Object drawItem() {
        return !isHostile(CLASSES) ? give(newNode(habitual(6))) : below(2) == 0 ? PLAIN : drawAny();
    }
    static Class<?> drawType() { return isAbsent() ? null : TYPES[habitual(TYPES.length)]; }
    static String drawText() {
        return isAbsent() ? null : TEXTS[habitual(TEXTS.length)].substring(isHostile(LENGTHS) ? below(9) : 0);
    }

    private static int length() { return isHostile(LENGTHS) ? below(10) : 8 + below(2) * below(5); }

    private static int[] newInts(int length) {
        int[] array = new int[length];
        for (int k = 0; k < length; k++) array[k] = (int) next();
        return array;
    }
    static int[] drawInts() { return aliasOr(newInts(length())); }
    static int[] drawRagged() { return give(newInts(below(12))); }

    static int[][] drawRows() {
        int[][] rows = new int[length()][];
        for (int k = 0; k < rows.length; k++) rows[k] = k > 2 && below(4) != 0 ? rows[k - 3] : drawInts();
        return aliasOr(rows);
    }

    static long[] drawLongs() {
        long[] array = new long[length()];
        for (int k = 0; k < array.length; k++) array[k] = next();
        return aliasOr(array);
    }

    static byte[] drawBytes() {
        byte[] array = new byte[length() * 2];
        int mask = below(2) == 0 ? 0x7f : 0xff;
        for (int k = 0; k < array.length; k++) array[k] = (byte) (next() & mask);
        return aliasOr(array);
    }

    static char[] drawChars() {
        char[] array = new char[length()];
        for (int k = 0; k < array.length; k++)
            array[k] = (char) (next() & (isHostile(NUMBERS) && below(4) == 0 ? 0xffff : 0x7f));
        return aliasOr(array);
    }

    static short[] drawShorts() {
        short[] array = new short[length()];
        for (int k = 0; k < array.length; k++) array[k] = (short) next();
        return aliasOr(array);
    }

    static float[] drawFloats() {
        float[] array = new float[length()];
        for (int k = 0; k < array.length; k++) array[k] = drawFloat();
        return aliasOr(array);
    }

    static double[] drawDoubles() {
        double[] array = new double[length()];
        for (int k = 0; k < array.length; k++) array[k] = drawDouble();
        return aliasOr(array);
    }

    /** Where the array's class allows it, a hostile one has a stranger somewhere among its nodes. */
    private static <T> T[] populate(T[] array) {
        Object[] slots = array;
        Node even = newNode(slots instanceof Branch[] ? 4 : 0), odd = newNode(slots instanceof Branch[] ? 5 : 0);
        for (int k = 0; k < slots.length; k++) slots[k] = isOdd(k) ? odd : even;
        if (slots.length > 3 && isAbsent()) slots[below(4)] = null;
        if (slots.length > 3 && isHostile(CLASSES) && !(slots instanceof Node[])) slots[below(4)] = PLAIN;
        return aliasOr(array);
    }

    static Node[] drawNodes() {
        return populate(isHostile(CLASSES) && below(3) == 0 ? new Branch[length()] : new Node[length()]);
    }

    static Object[] drawObjects() {
        int kind = habitual(4);
        return kind == 0 ? drawNodes() : populate(kind == 1 ? new Face[length()] : new Object[length()]);
    }

    /** An array of references whose class varies from call to call. */
    static Object[] drawMixed() {
        return give(switch (below(6)) {
            case 0, 1 -> new Plain[] {PLAIN, PLAIN};
            case 2 -> new int[][] {INTS, INTS};
            case 3 -> new String[] {TEXTS[0], TEXTS[1]};
            default -> new Node[] {newNode(0), newNode(0)};
        });
    }

    static Node drawOld() { return OldObjects.lendNode(); }
    static Object[] drawShelf() { return OldObjects.lendArray(); }

    static Signal drawSignal() {
        Signal signal = new Signal();
        Runnable send = () -> {
            signal.data = 1;
            signal.isReady = true;
        };
        signal.patience = 5;
        if (hostility > 0 && signalsLeft-- > 0) {
            signal.patience = Long.MAX_VALUE;
            // The delay only makes it likely that the probe is waiting by then. Its result is the same either way.
            new Thread(() -> {
                java.util.concurrent.locks.LockSupport.parkNanos(200_000);
                Opaque.collect(); // while the probe is stopped at the poll in its loop
                send.run();
            }).start();
        } else if (below(3) == 0) {
            send.run();
        }
        return signal;
    }
}
