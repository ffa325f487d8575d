import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;

/** Contended locks, hand-offs between threads, and starting threads. */
public final class Threads {
    private static long count;

    public static long monitor(int scale) throws Exception {
        count = 0;
        Object lock = new Object();
        Wide.inThreads(4, index -> {
            for (int i = 0; i < 100_000 * scale; i++) synchronized (lock) {
                    count++;
                }
        });
        return count;
    }

    public static long reentrantLock(int scale) throws Exception {
        count = 0;
        ReentrantLock lock = new ReentrantLock();
        Wide.inThreads(4, index -> {
            for (int i = 0; i < 100_000 * scale; i++) {
                lock.lock();
                count++;
                lock.unlock();
            }
        });
        return count;
    }

    public static long waitAndNotify(int scale) throws Exception {
        count = 0;
        Object lock = new Object();
        Wide.inThreads(2, index -> {
            for (int i = 0; i < 500 * scale; i++) {
                synchronized (lock) {
                    while (count % 2 != index) lock.wait();
                    count++;
                    lock.notifyAll();
                }
            }
        });
        return count;
    }

    public static long queue(int scale) throws Exception {
        count = 0;
        BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(16);
        Wide.inThreads(2, index -> {
            for (int i = 0; i < 10_000 * scale; i++) {
                if (index == 0) queue.put(i);
                if (index == 1) count += queue.take();
            }
        });
        return count;
    }

    public static long start(int scale) throws Exception {
        count = 0;
        for (int i = 0; i < 150 * scale; i++) Wide.inThreads(1, index -> count++);
        return count;
    }
}
