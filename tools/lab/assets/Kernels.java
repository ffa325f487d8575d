import java.util.HashMap;
import java.util.Map;

/** What `tosca-lab compare` runs when it is given no program: {@code Kernels NAME} prints a checksum. */
public final class Kernels {
    /** Tight loops over an array. */
    static long sieve(int limit) {
        boolean[] isComposite = new boolean[limit];
        long primes = 0;
        for (int candidate = 2; candidate < limit; candidate++) {
            if (isComposite[candidate]) continue;
            primes++;
            for (int multiple = 2 * candidate; multiple < limit; multiple += candidate) isComposite[multiple] = true;
        }
        return primes;
    }

    /** Calls, and little else. */
    static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

    /** Long expressions in floating point. */
    static long matrix(int size) {
        double[][] a = new double[size][size];
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < size; column++) a[row][column] = (row * 7 + column * 3) % 11 - 4.5;
        }
        double total = 0;
        for (int row = 0; row < size; row++) {
            for (int column = 0; column < size; column++) {
                double sum = 0;
                for (int k = 0; k < size; k++) sum += a[row][k] * a[k][column];
                total += sum * sum;
            }
        }
        return (long) total;
    }

    interface Shape {
        int area();
    }

    static final class Rectangle implements Shape {
        private final int width;
        private final int height;

        Rectangle(int width, int height) {
            this.width = width;
            this.height = height;
        }

        int width() { return width; }

        @Override
        public int area() {
            return width() * height;
        }
    }

    static final class Frame implements Shape {
        private final Shape outer;
        private final Shape inner;

        Frame(Shape outer, Shape inner) {
            this.outer = outer;
            this.inner = inner;
        }

        @Override
        public int area() {
            return outer.area() - inner.area();
        }
    }

    /** Allocation, fields, getters and interface calls. */
    static long shapes(int count) {
        long total = 0;
        for (int i = 0; i < count; i++) {
            Shape shape = new Rectangle(i % 100, i % 37);
            if (i % 3 == 0) shape = new Frame(shape, new Rectangle(i % 10, 2));
            total += shape.area();
        }
        return total;
    }

    /** The class library: strings, boxing and a hash table. */
    static long words(int count) {
        Map<String, Integer> frequencies = new HashMap<>();
        StringBuilder word = new StringBuilder();
        int seed = 1;
        for (int i = 0; i < count; i++) {
            word.setLength(0);
            for (int letter = 0; letter < 4; letter++) {
                seed = seed * 1103515245 + 12345;
                word.append((char) ('a' + (seed >>> 29)));
            }
            String key = word.toString();
            frequencies.put(key, frequencies.getOrDefault(key, 0) + 1);
        }
        return frequencies.hashCode();
    }

    static long run(String kernel) {
        switch (kernel) {
            case "sieve":
                long primes = 0;
                for (int round = 0; round < 30; round++) primes += sieve(100_000);
                return primes;
            case "fibonacci": return fibonacci(32);
            case "matrix": return matrix(180);
            case "shapes": return shapes(1_500_000);
            case "words": return words(150_000);
            default: throw new IllegalArgumentException(kernel);
        }
    }

    public static void main(String[] args) { System.out.println(run(args[0])); }
}
