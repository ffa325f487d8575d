import java.util.concurrent.CountDownLatch;

/** Collections that have many frames to scan. */
public final class Collecting {
    private static volatile Object sink;

    private static void collect() {
        for (int i = 0; i < 5; i++) System.gc();
        for (int i = 0; i < 200_000; i++) sink = new byte[1000];
    }

    public static long manyThreads(int scale) throws Exception {
        int count = 200 * scale;
        CountDownLatch started = new CountDownLatch(count), collected = new CountDownLatch(1);
        Wide.inThreads(count, index -> {
            started.countDown();
            if (index == count - 1) {
                started.await();
                collect();
                collected.countDown();
            }
            collected.await();
        });
        return count;
    }

    private static long descend(int depth) {
        if (depth == 0) {
            collect();
            return 0;
        }
        int[] held = {depth};
        sink = held;
        return descend(depth - 1) + held[0];
    }

    public static long deepStack(int scale) throws Exception {
        long[] sum = {0};
        Thread thread = new Thread(null, () -> sum[0] = descend(20_000 * scale), "deep", 256 << 20);
        thread.start();
        thread.join();
        return sum[0];
    }
}
