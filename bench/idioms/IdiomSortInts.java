import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Arrays.sort on random ints, a different batch each time. */
public final class IdiomSortInts implements LongSupplier {
    private static final int LENGTH = 4_096;
    private static final int BATCHES = 80;

    private final int[][] batches = new int[BATCHES][LENGTH];

    public IdiomSortInts() {
        Random random = new Random(315);
        for (int[] batch : batches) {
            Arrays.setAll(batch, i -> random.nextInt());
        }
    }

    @Override
    public long getAsLong() {
        long sum = 0;
        for (int[] batch : batches) {
            sum = sum * 31 + sortedHash(batch);
        }
        return sum;
    }

    private static int sortedHash(int[] batch) {
        int[] sorted = batch.clone();
        Arrays.sort(sorted);
        return Arrays.hashCode(sorted);
    }
}
