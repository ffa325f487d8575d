import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;

/** Two threads that count keys in one ConcurrentHashMap and then run many short chains of CompletableFutures. */
public final class IdiomMapFutures implements LongSupplier {
    private static final int THREADS = 2;
    private static final int KEYS = 1_024;
    private static final int BATCH = 1_000;
    private static final int BATCHES = 100;
    private static final int CHAINS = 250;
    private static final int WAVES = 32;

    private final int[][] keys = new int[THREADS][BATCH];
    private final ExecutorService pool = Executors.newFixedThreadPool(THREADS, task -> {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    });

    public IdiomMapFutures() {
        Random random = new Random(320);
        for (int[] batch : keys) {
            Arrays.setAll(batch, i -> random.nextInt(KEYS));
        }
    }

    @Override
    public long getAsLong() {
        Map<Integer, LongAdder> counts = new ConcurrentHashMap<>();
        List<CompletableFuture<Void>> counters = new ArrayList<>();
        for (int[] batch : keys) {
            counters.add(CompletableFuture.runAsync(() -> work(counts, batch), pool));
        }
        counters.forEach(CompletableFuture::join);
        long sum = 0;
        for (int wave = 0; wave < WAVES; wave++) {
            sum = sum * 31 + query(counts, wave * CHAINS);
        }
        return sum;
    }

    private static void work(Map<Integer, LongAdder> counts, int[] batch) {
        for (int i = 0; i < BATCHES; i++) {
            count(counts, batch, i);
        }
    }

    private static void count(Map<Integer, LongAdder> counts, int[] batch, int shift) {
        for (int key : batch) {
            counts.computeIfAbsent((key + shift) % KEYS, absent -> new LongAdder()).increment();
        }
    }

    private long query(Map<Integer, LongAdder> counts, int first) {
        List<CompletableFuture<Long>> answers = new ArrayList<>(CHAINS);
        for (int i = 0; i < CHAINS; i++) {
            int key = (first + i) % KEYS;
            answers.add(
                CompletableFuture.supplyAsync(() -> counts.get(key), pool).thenApply(count -> count.sum() * key));
        }
        long sum = 0;
        for (CompletableFuture<Long> answer : answers) {
            sum = sum * 31 + answer.join();
        }
        return sum;
    }
}
