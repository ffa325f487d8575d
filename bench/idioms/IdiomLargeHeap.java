import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongSupplier;

/** Two threads building binary trees, a few of which replace trees in a forest of about 300 MB. */
public final class IdiomLargeHeap implements LongSupplier {
    private static final int THREADS = 2;
    private static final int DEPTH = 10; // 2,047 nodes of 24 bytes
    private static final int LIVE_TREES = 3_050;
    private static final int NEW_TREES = 8_000;
    private static final int KEEP_EVERY = 100;

    private final Forest[] forests = new Forest[THREADS];
    private final ExecutorService pool = Executors.newFixedThreadPool(THREADS, task -> {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    });

    public IdiomLargeHeap() { Arrays.setAll(forests, i -> new Forest(323 + i)); }

    @Override
    public long getAsLong() {
        List<CompletableFuture<Long>> workers = new ArrayList<>();
        for (Forest forest : forests) {
            workers.add(CompletableFuture.supplyAsync(forest::churn, pool));
        }
        long sum = 0;
        for (CompletableFuture<Long> worker : workers) {
            sum = sum * 31 + worker.join();
        }
        return sum;
    }

    private static final class Forest {
        private final Node[] trees = new Node[LIVE_TREES];
        private final Random victims;

        Forest(long seed) {
            victims = new Random(seed);
            Arrays.setAll(trees, i -> Node.build(DEPTH, i));
        }

        /** Replaces different trees on each call, so the result depends on the old ones' sizes alone. */
        long churn() {
            long sum = 0;
            for (int i = 0; i < NEW_TREES; i++) {
                Node tree = Node.build(DEPTH, i);
                sum = sum * 31 + tree.total();
                if (i % KEEP_EVERY == 0) {
                    int slot = victims.nextInt(trees.length);
                    sum += trees[slot].size();
                    trees[slot] = tree;
                }
            }
            return sum;
        }
    }

    private record Node(Node left, Node right, int value) {
        static Node build(int depth, int value) {
            if (depth == 0) {
                return new Node(null, null, value);
            }
            return new Node(build(depth - 1, 2 * value), build(depth - 1, 2 * value + 1), value);
        }

        long total() { return left == null ? value : value + left.total() + right.total(); }

        int size() { return left == null ? 1 : 1 + left.size() + right.size(); }
    }
}
