import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongSupplier;

/** Four threads contending for one monitor, which each holds for a few instructions at a time. */
public final class IdiomMonitors implements LongSupplier {
    private static final int THREADS = 4;
    private static final int BATCH = 500;
    private static final int BATCHES = 100;

    private final int[][] amounts = new int[THREADS][BATCH];
    private final ExecutorService pool = Executors.newFixedThreadPool(THREADS, task -> {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    });

    public IdiomMonitors() {
        Random random = new Random(319);
        for (int[] batch : amounts) {
            Arrays.setAll(batch, i -> random.nextInt(1_000));
        }
    }

    @Override
    public long getAsLong() {
        Ledger ledger = new Ledger();
        List<CompletableFuture<Void>> workers = new ArrayList<>();
        for (int[] batch : amounts) {
            workers.add(CompletableFuture.runAsync(() -> work(ledger, batch), pool));
        }
        workers.forEach(CompletableFuture::join);
        return ledger.total * 31 + ledger.entries;
    }

    private static void work(Ledger ledger, int[] batch) {
        for (int i = 0; i < BATCHES; i++) {
            post(ledger, batch);
        }
    }

    private static void post(Ledger ledger, int[] batch) {
        for (int amount : batch) {
            synchronized (ledger) {
                ledger.total += amount;
                ledger.entries++;
            }
        }
    }

    private static final class Ledger {
        long total;
        long entries;
    }
}
