import java.util.function.IntUnaryOperator;

/** Methods that stay hot. test_stages.py watches them being compiled again. */
public class Stages {
    record Adder(int amount) implements IntUnaryOperator {
        public int applyAsInt(int x) { return x + amount; }
    }
    record Scaler(int factor) implements IntUnaryOperator {
        public int applyAsInt(int x) { return x * factor; }
    }
    record Mask(int bits) implements IntUnaryOperator {
        public int applyAsInt(int x) { return x & bits; }
    }
    record Wrapper(IntUnaryOperator inner) implements IntUnaryOperator {
        public int applyAsInt(int x) { return inner.applyAsInt(x); }
    }
    record Negator() implements IntUnaryOperator {
        public int applyAsInt(int x) { return -x; }
    }

    static final IntUnaryOperator[] ALL = {new Adder(1), new Scaler(3), new Mask(255), new Wrapper(new Adder(2)),
                                           new Negator()};
    static int sink;

    static int shared(IntUnaryOperator step, int x, boolean divides) {
        return step.applyAsInt(divides ? 1000 / (x | 1) : x);
    }

    static int oneReceiver(IntUnaryOperator step, int x, boolean divides) { return shared(step, x, divides); }
    static int allReceivers(IntUnaryOperator step, int x) { return shared(step, x, false); }
    static int wrapped(IntUnaryOperator step, int x) { return shared(step, x, false); }
    static int surprised(IntUnaryOperator step, int x) { return shared(step, x, false); }

    // Only hot code inlines a call that is made so seldom. The test forces the inlining of all that is below it.
    static int outgrows(IntUnaryOperator step, int x) { return step.applyAsInt(x) + (x % 280 == 279 ? seldom(x) : 0); }
    static int seldom(int x) { return forced3(x) + forced3(x + 1) + forced3(x + 2); }
    static int forced3(int x) { return forced2(x) + forced2(x * 3) + forced2(x * 5) + forced2(x * 7) + forced2(x * 9); }
    static int forced2(int x) { return forced1(x) + forced1(x ^ 3) + forced1(x ^ 5) + forced1(x ^ 7) + forced1(x ^ 9); }
    static int forced1(int x) { return forced0(x) + forced0(x + 3) + forced0(x + 5) + forced0(x + 7) + forced0(x + 9); }
    static int forced0(int x) { return ALL[x & 3].applyAsInt(x) / (x | 1); }

    static void longLoop() {
        for (int i = 0; i < 2_000_000; i++) sink = shared(ALL[i % 5], i, false);
    }

    public static void main(String[] arguments) {
        // The interpreter's profiles of the shared methods see everything.
        for (int i = 0; i < 1000; i++) sink += shared(new Wrapper(ALL[i % 5]), i, true) + shared(ALL[i % 5], i, false);
        IntUnaryOperator mask = new Wrapper(ALL[2]);
        for (int i = 0; i < 150_000; i++) {
            sink += oneReceiver(ALL[2], i, false) + allReceivers(ALL[i % 5], i) + wrapped(mask, i);
            sink += surprised(ALL[i < 90_000 ? 2 : 4], i) + outgrows(ALL[i % 5], i);
        }
        longLoop();
    }
}
