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

    static void longLoop() {
        for (int i = 0; i < 2_000_000; i++) sink = shared(ALL[sink >>> 31], i, false);
    }

    public static void main(String[] arguments) {
        // The interpreter's profiles of the shared methods see everything.
        for (int i = 0; i < 1000; i++) sink += shared(new Wrapper(ALL[i % 5]), i, true) + shared(ALL[i % 5], i, false);
        IntUnaryOperator mask = new Wrapper(ALL[2]);
        for (int i = 0; i < 150_000; i++) {
            sink += oneReceiver(ALL[2], i, false) + allReceivers(ALL[i % 5], i) + wrapped(mask, i);
            sink += surprised(ALL[i < 90_000 ? 2 : 4], i);
        }
        sink = 0;
        longLoop();
    }
}
