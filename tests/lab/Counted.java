/** Small methods whose counts test_experiments.py works out from their bytecode. */
public class Counted {
    int value;

    int get() { return value; }

    void set(int newValue) { value = newValue; }

    static int sum(int n) {
        int total = 0;
        for (int i = 0; i < n; i++) total += i;
        return total;
    }

    static int inThread(int n) { return n + 1; }

    static synchronized int locked(int n) { return n; }

    static int refuse() { throw new IllegalStateException(); }

    /** Each statement throws in an instruction that can absorb the store or the branch after it. */
    static void throwing(int[] empty, Counted none) {
        try {
            int element = empty[0];
        } catch (RuntimeException expected) {
        }
        try {
            int result = refuse();
        } catch (RuntimeException expected) {
        }
        try {
            if (none.value != 0) return;
        } catch (RuntimeException expected) {
        }
    }

    /** Bytecodes that need no instruction before a label, switches, and values that wait across a branch. */
    static long assorted(int n) {
        long result = 0;
        long[] cells = new long[2];
        for (int i = 0; i < n; i++) {
            if (i % 3 == 0) locked(i);
            switch (i % 4) {
                case 0 -> result += i > 5 ? cells[0]++ : 1;
                case 1 -> result = cells[1] = result + 2;
                default -> result += result < 9.5 ? 1 : 2;
            }
            while (result > 20) result -= 7;
        }
        return result;
    }

    static int hashes(Object[] receivers) {
        int total = 0;
        for (Object receiver : receivers) total += receiver.hashCode();
        return total;
    }

    static int leave() {
        System.exit(0);
        return 0;
    }

    public static void main(String[] args) throws InterruptedException {
        Counted counted = new Counted();
        for (int i = 0; i < 100; i++) counted.set(counted.get() + 1);
        throwing(new int[0], null);
        Thread[] threads = new Thread[4];
        for (int round = 0; round < 2; round++) {
            for (int i = 0; i < threads.length; i++) {
                threads[i] = new Thread(() -> {
                    for (int call = 0; call < 100_000; call++) inThread(call);
                });
                threads[i].start();
            }
            for (Thread thread : threads) thread.join();
        }
        System.out.println(sum(1000));
        System.out.println(assorted(30));
        System.out.println(hashes(new Object[] {"a", "b", "c", 4, "e"}));
        int neverStored = leave();
    }
}
