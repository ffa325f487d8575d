import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.function.LongSupplier;

/** Short-lived keys and text: HashMap look-ups with a new record each, and labels from StringBuilder chains. */
public final class IdiomKeysLabels implements LongSupplier {
    private static final String[] REGIONS = {"north", "south", "east", "west"};
    private static final int ITEMS = 1_000;
    private static final int QUERIES = 1_000;
    private static final int PASSES = 120;

    private final Map<Key, Integer> stock = new HashMap<>();
    private final int[] items = new int[QUERIES];
    private final String[] regions = new String[QUERIES];

    public IdiomKeysLabels() {
        Random random = new Random(316);
        for (int item = 0; item < ITEMS; item++) {
            for (String region : REGIONS) {
                stock.put(new Key(item, region), random.nextInt(10_000));
            }
        }
        Arrays.setAll(items, i -> random.nextInt(ITEMS));
        Arrays.setAll(regions, i -> REGIONS[random.nextInt(REGIONS.length)]);
    }

    @Override
    public long getAsLong() {
        long sum = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            sum = sum * 31 + lookUp(stock, items, regions, pass);
            sum = sum * 31 + lookUp(stock, items, regions, -pass);
            sum = sum * 31 + label(items, regions, pass);
        }
        return sum;
    }

    private static long lookUp(Map<Key, Integer> stock, int[] items, String[] regions, int shift) {
        long total = 0;
        for (int i = 0; i < items.length; i++) {
            Integer count = stock.get(new Key(items[i] + shift, regions[i]));
            total += count == null ? -1 : count;
        }
        return total;
    }

    private static long label(int[] items, String[] regions, int shift) {
        long sum = 0;
        for (int i = 0; i < items.length; i++) {
            String label =
                new StringBuilder().append("item=").append(items[i] + shift).append(',').append(regions[i]).toString();
            sum = sum * 31 + label.length() + label.charAt(i % 11);
        }
        return sum;
    }

    private record Key(int item, String region) {}
}
