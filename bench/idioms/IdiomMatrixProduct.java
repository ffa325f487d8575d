import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** The product of two float matrices, computed by adding up scaled rows. */
public final class IdiomMatrixProduct implements LongSupplier {
    private static final int ROWS = 256;
    private static final int INNER = 256;
    private static final int COLUMNS = 500;

    private final float[][] left;
    private final float[][] right;

    public IdiomMatrixProduct() {
        Random random = new Random(307);
        left = randomMatrix(random, ROWS, INNER);
        right = randomMatrix(random, INNER, COLUMNS);
    }

    @Override
    public long getAsLong() {
        long sum = 0;
        for (float[] row : left) {
            sum = sum * 31 + Arrays.hashCode(multiply(row, right));
        }
        return sum;
    }

    private static float[] multiply(float[] row, float[][] matrix) {
        float[] product = new float[matrix[0].length];
        for (int k = 0; k < row.length; k++) {
            addScaled(product, matrix[k], row[k]);
        }
        return product;
    }

    private static void addScaled(float[] to, float[] from, float scale) {
        for (int j = 0; j < to.length; j++) {
            to[j] += scale * from[j];
        }
    }

    private static float[][] randomMatrix(Random random, int rows, int columns) {
        float[][] matrix = new float[rows][columns];
        for (float[] row : matrix) {
            for (int j = 0; j < columns; j++) {
                row[j] = random.nextFloat() - 0.5f;
            }
        }
        return matrix;
    }
}
