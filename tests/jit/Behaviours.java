import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.net.URL;
import java.net.URLClassLoader;

/** Programs that keep changing their minds. test_policy.py watches what the compiler does about it. */
public class Behaviours {
    public static class Catcher implements Runnable {
        static final RuntimeException UNCHECKED = new IllegalStateException();
        static final java.sql.SQLException CHECKED = new java.sql.SQLException();
        int caught;

        public void run() {
            for (int i = 0; i < 200_000; i++) catchBoth(i);
            System.out.println("caught " + caught);
        }

        void catchBoth(int i) {
            try {
                fail(i);
            } catch (Throwable expected) {
                caught++;
            }
        }

        static void fail(int i) throws Exception { throw(i & 1) == 0 ? UNCHECKED : CHECKED; }
    }

    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle INVOKER = SITE.dynamicInvoker();
    static int sink;

    static int relinked() throws Throwable { return (int) INVOKER.invokeExact(); }

    // Each of its branches is first taken in a phase of its own.
    static int fickle(int phase) {
        int sum = 0;
        if (phase == 1) sum += 1;
        if (phase == 2) sum += 2;
        if (phase == 3) sum += 3;
        if (phase == 4) sum += 4;
        if (phase == 5) sum += 5;
        if (phase == 6) sum += 6;
        if (phase == 7) sum += 7;
        if (phase == 8) sum += 8;
        if (phase == 9) sum += 9;
        if (phase == 10) sum += 10;
        if (phase == 11) sum += 11;
        if (phase == 12) sum += 12;
        if (phase == 13) sum += 13;
        if (phase < 0) sum += String.valueOf(phase).length();
        return sum;
    }

    static int depth() {
        try {
            return 1 + depth();
        } catch (StackOverflowError expected) {
            return 0;
        }
    }

    static void reentered() throws Throwable {
        for (int i = 0; i < 1_000_000; i++) {
            sink += (int) INVOKER.invokeExact();
            if (i % 100_000 == 99_999) relinkAndMeasure(i);
        }
    }

    static void relinkAndMeasure(int value) {
        System.out.println("depth " + depth());
        SITE.setTarget(MethodHandles.constant(int.class, value));
    }

    static int nested(int levels, int x) { return x < 0 ? -1 : levels == 0 ? x : 1 + nestedAgain(levels - 1, x); }
    static int nestedAgain(int levels, int x) { return nestedOnceMore(levels, x); }
    static int nestedOnceMore(int levels, int x) { return nested(levels, levels == 0 ? x - 1 : x); }

    // Those that become stable run until they are stopped.
    public static void main(String[] arguments) throws Throwable {
        switch (arguments[0]) {
            case "catch" -> {
                URL[] path = {Behaviours.class.getProtectionDomain().getCodeSource().getLocation()};
                ClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader());
                ((Runnable) loader.loadClass("Behaviours$Catcher").getConstructor().newInstance()).run();
            }
            case "branches" -> {
                for (int phase = 0;; phase = Math.min(phase + 1, 14)) {
                    for (int i = 0; i < 5000; i++) sink += fickle(phase);
                }
            }
            case "relinks" -> {
                for (int phase = 0;; phase = Math.min(phase + 1, 14)) {
                    if (phase < 14) SITE.setTarget(MethodHandles.constant(int.class, phase));
                    for (int i = 0; i < 5000; i++) sink += relinked();
                }
            }
            case "nested" -> {
                for (int i = 1000; i >= 0; i--) sink = nested(2, i);
                System.gc();
                System.out.println("nested " + sink);
            }
            default -> reentered();
        }
    }
}
