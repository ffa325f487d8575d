import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Math methods that need only an instruction or a few: floor, fma, round and pow(x, 2) on doubles. */
public final class IdiomRounding implements LongSupplier {
    private static final int LENGTH = 1_000;
    private static final int PASSES = 1_800;

    private final double[] positions = new double[LENGTH];
    private final double[] fractions = new double[LENGTH];
    private final double[] heights = new double[LENGTH];

    public IdiomRounding() {
        Random random = new Random(309);
        Arrays.setAll(positions, i -> random.nextDouble() * 200 - 100);
    }

    @Override
    public long getAsLong() {
        long cents = 0;
        double energy = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            fractionalParts(fractions, positions, 1 + pass * 0.01);
            cubic(heights, fractions);
            cents = cents * 31 + sumOfCents(heights);
            energy += sumOfSquares(heights);
        }
        // Only pow may differ between VMs, and only in its last bit.
        return cents * 31 + Math.round(energy * 10);
    }

    private static void fractionalParts(double[] to, double[] from, double scale) {
        for (int i = 0; i < from.length; i++) {
            double x = from[i] * scale;
            to[i] = x - Math.floor(x);
        }
    }

    private static void cubic(double[] to, double[] from) {
        for (int i = 0; i < from.length; i++) {
            double x = from[i];
            to[i] = Math.fma(Math.fma(Math.fma(1.5, x, -2.25), x, 3.5), x, -0.75);
        }
    }

    private static long sumOfCents(double[] values) {
        long sum = 0;
        for (double value : values) {
            sum += Math.round(value * 100);
        }
        return sum;
    }

    private static double sumOfSquares(double[] values) {
        double sum = 0;
        for (double value : values) {
            sum += Math.pow(value, 2);
        }
        return sum;
    }
}
