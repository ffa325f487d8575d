import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;

/** The Java half of host/host.cpp. */
public class Guest {
    static final Set<String> visitors = ConcurrentHashMap.newKeySet();
    static volatile boolean workerFinished;

    static native void hookRan(boolean workerFinished);

    static double one = 1, zero = 0;

    /** In this thread, and in one that it starts. */
    static boolean computesAsJava() throws Exception {
        Callable<Boolean> check = () -> one / 10 == 0.1 && one / zero > 0 && Double.isNaN(one % zero);
        FutureTask<Boolean> elsewhere = new FutureTask<>(check);
        new Thread(elsewhere).start();
        return check.call() && elsewhere.get();
    }

    static void loadLibrary() { System.loadLibrary("prefs"); }

    static boolean visit() {
        visitors.add(Thread.currentThread().getName());
        System.gc();
        return Thread.currentThread().isDaemon();
    }

    static synchronized int countVisitors() {
        return (int) visitors.stream().filter(name -> name.startsWith(System.getProperty("visitor"))).count();
    }

    /** Leaves a thread that works only once the calling thread has ended, and a shutdown hook. */
    static void leaveWork() {
        Thread main = Thread.currentThread();
        new Thread(() -> {
            try {
                main.join();
                workerFinished = true;
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }).start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> hookRan(workerFinished)));
    }
}
