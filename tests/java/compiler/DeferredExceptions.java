// flags: -XX:CompileCommand=dontinline,*::opaque* -XX:-OmitStackTraceInFastThrow
// also: deopt
/** An exception that compiled code catches is made late or never. Whoever does see it sees all that it should have. */
public class DeferredExceptions extends Trials {
    public static void main(String[] args) { run(DeferredExceptions.class); }

    static final int[] TABLE = {5, 6, 7};
    static final Object[] TEXTS = new String[1];
    static int[] absent;
    static int count;

    static class Refusal extends RuntimeException {
        final int code;
        Refusal(int code) {
            super("refused");
            this.code = code;
        }
    }

    /** The exception with its frames, as far as they are this class's. */
    static String opaqueText(Throwable thrown) {
        StringBuilder text = new StringBuilder(thrown.toString());
        for (StackTraceElement frame : thrown.getStackTrace()) {
            if (!frame.getClassName().startsWith("Deferred")) break;
            text.append(' ').append(frame.getMethodName()).append(':').append(frame.getLineNumber());
        }
        thrown.addSuppressed(new Error());
        return text + " " + thrown.getSuppressed().length + " " + thrown.initCause(null).getCause();
    }

    static int element(int index) { return TABLE[index]; }
    static int length() { return absent.length; }
    static int quotient(int divisor) { return 100 / divisor; }
    static int cast(Object value) { return ((String) value).length(); }
    static void store(Object value) { TEXTS[0] = value; }
    static int refuse(int code) { throw new Refusal(code); }

    public static int neverSeen(int x) {
        try {
            return element(x & 7) + quotient(x & 3) + cast((x & 1) == 0 ? TABLE : "text");
        } catch (IndexOutOfBoundsException e) {
            return -1;
        } catch (ArithmeticException | ClassCastException e) {
            return -2;
        }
    }
    public static Object seenNowAndThen(int x) {
        try {
            return element(x);
        } catch (RuntimeException e) {
            count++;
            return (x & 3) == 0 ? opaqueText(e) : "unseen";
        }
    }
    public static Object oneOfTwoPlaces(int x) {
        try {
            return element(x & 3) + TABLE[x >> 2];
        } catch (RuntimeException e) {
            return (x & 24) == 0 ? opaqueText(e) : "unseen";
        }
    }
    public static Object thrownByTheProgram(int x) {
        try {
            return (x & 1) == 0 ? refuse(x) : x;
        } catch (Refusal e) {
            return (x & 6) == 0 ? opaqueText(e) : e.code;
        }
    }
    static int opaqueRethrow(int x) {
        try {
            return quotient(x & 1);
        } catch (ArithmeticException e) {
            if ((x & 6) == 0) throw e;
            return 0;
        }
    }
    public static Object leavesTheCompiledCode(int x) {
        try {
            return opaqueRethrow(x);
        } catch (ArithmeticException e) {
            return opaqueText(e);
        }
    }

    // In the rest, only the interpreter sees the exception, after an exit.

    public static Object index(int x, boolean rare) {
        try {
            return element(x + 3);
        } catch (ArrayIndexOutOfBoundsException e) {
            return rare ? opaqueText(e) : null;
        }
    }
    static int opaqueLength(int[] array, boolean rare, Object[] seen) {
        try {
            return array.length;
        } catch (NullPointerException e) {
            if (rare) seen[0] = opaqueText(e);
            return 0;
        }
    }
    public static Object nullUnderACaller(int x, boolean rare) {
        Object[] seen = {null};
        opaqueLength(absent, rare, seen);
        return seen;
    }
    public static Object nullField(int x, boolean rare) {
        try {
            return length();
        } catch (NullPointerException e) {
            return rare ? opaqueText(e) : null;
        }
    }
    public static Object badCast(int x, boolean rare) {
        try {
            return cast(TEXTS.clone()[0] == null ? Integer.valueOf(x) : "text");
        } catch (ClassCastException e) {
            return rare ? opaqueText(e) : null;
        }
    }
    public static Object badStore(int x, boolean rare) {
        try {
            store(new int[] {x});
            return "stored";
        } catch (ArrayStoreException e) {
            return rare ? opaqueText(e) : null;
        }
    }
    public static Object throughFinallyAndALock(int x, boolean rare) {
        try {
            try {
                synchronized (TABLE) { return quotient(x >> 20); }
            } finally {
                count += rare ? 1 : 0;
            }
        } catch (ArithmeticException e) {
            return rare ? opaqueText(e) + Thread.holdsLock(TABLE) : null;
        }
    }
    public static Object ownClass(int x, boolean rare) {
        try {
            return refuse(x);
        } catch (Refusal e) {
            return rare ? opaqueText(e) + e.code : null;
        }
    }
    public static Object keptFromAnEarlierRound(int x, boolean rare) {
        RuntimeException last = new ArrayIndexOutOfBoundsException();
        for (int i = 5; i >= 0; i--) {
            try {
                element(i);
            } catch (ArrayIndexOutOfBoundsException e) {
                last = e;
            }
        }
        return rare ? opaqueText(last) : null;
    }

    static final class Copyable extends RuntimeException implements Cloneable {
        Copyable copy() throws CloneNotSupportedException { return (Copyable) clone(); }
    }
    static final Copyable PROTOTYPE = new Copyable();
    static Throwable kept;
    public static Object copyWithATraceOfItsOwn(int x) throws CloneNotSupportedException {
        Copyable first = new Copyable();
        if ((x & 7) == 1) kept = first;
        Copyable copy = PROTOTYPE.copy();
        copy.fillInStackTrace();
        if ((x & 7) != 0) return "unseen";
        kept = copy;
        return kept.getStackTrace()[0].getMethodName();
    }
}
