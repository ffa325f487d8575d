import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;

/** Small objects that need not be allocated: one escapes on a rare path, two are carried round a loop. */
public final class IdiomSmallObjects implements LongSupplier {
    private static final int LENGTH = 2_000;
    private static final int PASSES = 200;

    private final double[] xs = new double[LENGTH];
    private final double[] ys = new double[LENGTH];

    public IdiomSmallObjects() {
        Random random = new Random(317);
        Arrays.setAll(xs, i -> random.nextDouble());
        Arrays.setAll(ys, i -> random.nextDouble());
    }

    @Override
    public long getAsLong() {
        List<Point> outliers = new ArrayList<>();
        Point position = new Point(0, 0);
        double total = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            position = walk(position, xs, ys);
            total += screen(xs, ys, 1.9 - pass * 0.0001, outliers);
            total = boxedSum(total, xs);
        }
        for (Point outlier : outliers) {
            position = position.plus(outlier);
        }
        return Double.doubleToLongBits(total) * 31 + Double.doubleToLongBits(position.normSquared());
    }

    private static Point walk(Point start, double[] xs, double[] ys) {
        Point position = start;
        for (int i = 0; i < xs.length; i++) {
            position = position.plus(new Point(xs[i], ys[i]));
        }
        return position;
    }

    private static double screen(double[] xs, double[] ys, double limit, List<Point> outliers) {
        double total = 0;
        for (int i = 0; i < xs.length; i++) {
            Point point = new Point(xs[i], ys[i]);
            if (point.normSquared() > limit) {
                outliers.add(point);
            }
            total += point.x();
        }
        return total;
    }

    private static Double boxedSum(Double start, double[] values) {
        Double sum = start;
        for (double value : values) {
            sum += value;
        }
        return sum;
    }

    private record Point(double x, double y) {
        Point plus(Point other) { return new Point(x + other.x, y + other.y); }

        double normSquared() { return x * x + y * y; }
    }
}
