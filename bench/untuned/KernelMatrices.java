import java.util.function.LongSupplier;

/** Multiplies matrices and finds all shortest paths: nested loops over arrays of arrays. */
public class KernelMatrices implements LongSupplier {
    private static final int SIZE = 120;

    @Override
    public long getAsLong() {
        double[][] factor = new double[SIZE][SIZE], product = new double[SIZE][SIZE];
        int[][] distance = new int[SIZE][SIZE];
        for (int i = 0; i < SIZE; i++) {
            for (int j = 0; j < SIZE; j++) factor[i][j] = distance[i][j] = (i * 131 + j * 71) % 89 + 1;
        }
        long sum = 0;
        for (int k = 0; k < SIZE; k++) {
            for (int i = 0; i < SIZE; i++) {
                for (int j = 0; j < SIZE; j++) {
                    product[i][j] += factor[i][k] * factor[k][j];
                    distance[i][j] = Math.min(distance[i][j], distance[i][k] + distance[k][j]);
                }
            }
        }
        for (int i = 0; i < SIZE; i++) sum = sum * 31 + (long) product[i][i] + distance[i][SIZE - 1 - i];
        return sum;
    }
}
