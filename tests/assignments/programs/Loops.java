class Loops {
    static int up(int from, int to, int factor) {
        int hash = 0;
        for (int i = from; i < to; i++) hash ^= i * factor;
        return hash;
    }

    static long down(long from, long to, long factor) {
        long hash = 0;
        for (long i = from; i > to; i -= 3) hash ^= factor * i;
        return hash;
    }

    static int byConstant(int rounds, int step) {
        int hash = 0;
        for (int i = 0, j = 11; i < rounds; i++, j += step) hash ^= j * 1000003;
        return hash;
    }

    static int ahead(int rounds, int factor) {
        int hash = 0;
        for (int i = 0; i < rounds; i++) hash ^= (i + 5) * factor;
        return hash;
    }

    static int twoSteps(int rounds, int factor) {
        int hash = 0;
        int i = 0;
        while (i < rounds) {
            hash ^= i * factor;
            if (i % 3 == 0) {
                i += 2;
                continue;
            }
            i++;
        }
        return hash;
    }

    // None of these products grows by the same amount in each round.
    static int notLinear(int rounds, int factor) {
        int hash = 0;
        for (int i = 0, power = 1, sum = 0; i < rounds; i++, power += power, sum += i) {
            hash ^= i * i + power * factor + sum * factor + i * hash;
        }
        return hash;
    }

    static int nested(int rounds, int factor) {
        int hash = 0;
        for (int i = 1; i < rounds; i++) {
            for (int j = i; j < rounds; j++) hash += i * j ^ j * factor ^ i * factor;
        }
        return hash;
    }

    static long widened(int from, long factor) {
        long hash = 0;
        for (int round = 0, i = from; round < 20; round++, i++)
            hash ^= i * factor; // i overflows, and the product does not
        return hash;
    }

    static int ofFloats(int factor) {
        float sum = 0;
        for (float x = 0; x < 3; x += 0.1f) sum += x * factor;
        return Float.floatToIntBits(sum);
    }

    static int column(int[] matrix, int width) {
        int sum = 0;
        for (int row = 0; row < 20; row++) sum += matrix[row * width]; // may throw halfway
        return sum;
    }

    public static void main(String[] args) {
        if (args.length == 0) {
            Cases.ints("up from a, 21 rounds", (a, b) -> up(a, a + 21, b));
            Cases.ints("up to a % 50", (a, b) -> up(0, a % 50, b));
            Cases.longs("down from a / 2", (a, b) -> down(a / 2, a / 2 - 70, b));
            Cases.ints("byConstant", (a, b) -> byConstant(20 + a % 9, b));
            Cases.ints("ahead", (a, b) -> ahead(20 + a % 9, b));
            Cases.ints("twoSteps", (a, b) -> twoSteps(20 + a % 9, b));
            Cases.ints("notLinear", (a, b) -> notLinear(20 + a % 9, b));
            Cases.ints("nested", (a, b) -> nested(12 + a % 9, b));
            Cases.longs("widened", (a, b) -> widened((int) a - 5, b));
            Cases.ints("ofFloats", (a, b) -> ofFloats(b));
            int[] matrix = java.util.stream.IntStream.range(0, 100).toArray();
            Cases.ints("column", (a, b) -> column(matrix, b));
            return;
        }
        long sum = 0;
        for (int i = Integer.parseInt(args[0]); i > 0; i--)
            sum += up(i, i + 100, i) + down(i, i - 300, i) + byConstant(100, i) + ahead(100, i);
        System.out.println(sum);
    }
}
