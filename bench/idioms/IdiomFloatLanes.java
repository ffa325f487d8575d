import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** Element-wise loops over floats and doubles: a scaled sum, a product and a three-point stencil. */
public final class IdiomFloatLanes implements LongSupplier {
    private static final int LENGTH = 2_000;
    private static final int PASSES = 3_000;

    private final float[] signal = new float[LENGTH];
    private final double[] gains = new double[LENGTH];
    private final double[] initialHeat = new double[LENGTH];

    public IdiomFloatLanes() {
        Random random = new Random(303);
        for (int i = 0; i < LENGTH; i++) {
            signal[i] = random.nextFloat();
            gains[i] = 0.999 + random.nextDouble() * 0.002;
            initialHeat[i] = 1 + random.nextDouble();
        }
    }

    @Override
    public long getAsLong() {
        float[] level = new float[LENGTH];
        double[] heat = initialHeat.clone();
        double[] smoothed = initialHeat.clone();
        for (int pass = 0; pass < PASSES; pass++) {
            scaleAndAdd(level, signal, 1 + (pass & 7));
            scaleAndAdd(level, signal, -0.5f);
            smooth(smoothed, heat);
            multiply(heat, smoothed, gains);
        }
        // Java defines these operations to the last bit, so the checksum needs no rounding.
        return Arrays.hashCode(level) * 31L + Arrays.hashCode(heat);
    }

    private static void scaleAndAdd(float[] y, float[] x, float scale) {
        for (int i = 0; i < y.length; i++) {
            y[i] = y[i] * 0.999f + x[i] * scale;
        }
    }

    private static void smooth(double[] to, double[] from) {
        for (int i = 1; i < from.length - 1; i++) {
            to[i] = (from[i - 1] + from[i + 1]) * 0.25 + from[i] * 0.5;
        }
    }

    private static void multiply(double[] product, double[] a, double[] b) {
        for (int i = 0; i < product.length; i++) {
            product[i] = a[i] * b[i];
        }
    }
}
