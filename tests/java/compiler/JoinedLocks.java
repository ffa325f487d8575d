// also: deopt
// flags: -XX:CompileCommand=dontinline,JoinedLocks::failsInSecond
// compiles: JoinedLocks::count
/** Critical sections that follow each other share their lock, and each way out between them lets go of it. */
public class JoinedLocks extends Trials {
    static final Object LOCK = new Object(), OTHER = new Object();
    static int total;

    static synchronized void add(int amount) { total += amount; }

    static int held() {
        return (Thread.holdsLock(LOCK) ? 1 : 0) + (Thread.holdsLock(OTHER) ? 2 : 0)
            + (Thread.holdsLock(JoinedLocks.class) ? 4 : 0);
    }

    public static int leavesBetween(int x) {
        synchronized (LOCK) { total = x; }
        if ((x & 3) == 0) return held();
        if ((x & 7) == 1) return 100 / (x >> 3) + held();
        synchronized (LOCK) { return total + held(); }
    }

    public static int failsInSecond(int x, boolean rare) {
        try {
            total = 0;
            add(x);
            add(1);
            synchronized (LOCK) { total++; }
            synchronized (LOCK) { total += 1 / (rare ? held() - 1 : 1); }
            return total;
        } catch (ArithmeticException e) {
            return 8 * total + held();
        }
    }

    public static int surprisedBetween(boolean rare) {
        synchronized (OTHER) {
            synchronized (LOCK) { total = 1; }
            if (rare) return held();
            synchronized (LOCK) { return held(); }
        }
    }

    public static int rounds(int x) {
        total = 0;
        count(20 + (x & 7));
        return 8 * total + held();
    }

    static void count(int rounds) {
        for (int i = 0; i < rounds; i++) {
            synchronized (LOCK) { total++; }
        }
    }

    static volatile boolean isOver;

    public static void main(String[] args) throws Exception {
        run(JoinedLocks.class);
        total = 0;
        Check.together(4, () -> {
            for (int i = 0; i < 300; i++) count(101);
        });
        System.out.println(total);
        // A loop must let others in.
        Thread busy = Check.start(() -> {
            while (!isOver) count(1000);
        });
        for (int i = 0; i < 20; i++) count(1);
        isOver = true;
        busy.join();
    }
}
