import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Prints the resident memory that one parked thread costs, in KB, averaged over 2,000. */
public class ParkedThreads {
    private static final int THREADS = 2000;

    static long residentKilobytes() throws IOException {
        return 4 * Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        Semaphore gate = new Semaphore(0);
        CountDownLatch running = new CountDownLatch(THREADS);
        Runnable park = () -> {
            running.countDown();
            gate.acquireUninterruptibly();
        };
        long before = residentKilobytes();
        for (int i = 0; i < THREADS; i++) {
            Thread thread = new Thread(park, "parked");
            thread.setDaemon(true);
            thread.start();
        }
        running.await();
        System.out.println((double) (residentKilobytes() - before) / THREADS);
    }
}
