// also: deopt
// compiles: CallingContexts::twoCallers CallingContexts::manyReceivers CallingContexts::chooses
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.util.function.IntUnaryOperator;

/** Code that stays hot is counted and compiled again. Then it meets what its own callers had never brought. */
public class CallingContexts {
    // Enough for all the stages, with a threshold of 20.
    static final int CALLS = 6000;

    abstract static class Shape {
        int corners() { return 0; }
    }
    static class Circle extends Shape {}
    static class Ellipse extends Shape {}
    static class Triangle extends Shape {
        int corners() { return 3; }
    }
    static class Square extends Shape {
        int corners() { return 4; }
    }
    static class Broken extends Shape {
        int corners() { throw new IllegalStateException(); }
    }
    public static class Passing implements IntUnaryOperator {
        public int applyAsInt(int x) { return x + 11; }
    }

    static final Shape[] SHAPES = {new Circle(), new Triangle(), new Ellipse(), new Square()};
    static final IntUnaryOperator[] STEPS = {x -> x + 1, x -> x * 3, x -> x ^ 5,  x -> x - 7, x -> x << 1,
                                             x -> x / 3, x -> ~x,    x -> x >> 2, x -> - x,   x -> x | 9};
    static int effects;

    static int shared(Shape shape, boolean doubles) {
        effects++;
        return doubles ? 2 * shape.corners() : shape.corners();
    }

    static int twoCallers(Shape first, Shape second, boolean doubles) {
        return 100 * shared(first, doubles) + shared(second, !doubles);
    }

    static int manyReceivers(IntUnaryOperator step, int x) { return step.applyAsInt(x); }

    static int chooses(int key) {
        switch (key) {
            case 0, 2, 1000: return 5;
            case 1, 3: return 7;
            case 4: return 11;
            case 5: return 13;
            default: return 17;
        }
    }

    static int choosesInLoop(int first, int end) {
        int sum = 0;
        for (int key = first; key < end; key++) sum = sum * 3 + chooses(key);
        return sum;
    }

    // One frame goes through all the stages, with a lock and an object that is never allocated.
    static synchronized long staysInLoop() {
        int[] box = {1};
        long sum = 0;
        for (int i = 0; i < 25 * CALLS; i++) {
            box[0] += shared(SHAPES[i & 1], false);
            sum += box[0];
        }
        return Thread.holdsLock(CallingContexts.class) ? sum : -1;
    }

    static void surprises() {
        for (int i = 0; i < 100; i++) twoCallers(SHAPES[i % 4], SHAPES[i / 4 % 4], i % 3 == 0);
        for (Shape surprise : new Shape[] {SHAPES[0], SHAPES[2], null, new Broken(), SHAPES[3], SHAPES[1]}) {
            long sum = 0;
            for (int i = 0; i < CALLS; i++) sum += twoCallers(SHAPES[1], SHAPES[3], false);
            String outcome;
            try {
                outcome = String.valueOf(twoCallers(surprise, SHAPES[1], surprise == SHAPES[2]));
            } catch (RuntimeException thrown) {
                outcome = thrown.getClass().getSimpleName();
            }
            System.out.println(sum + " then " + outcome + " after " + effects);
        }
    }

    static void receivers(int kinds) {
        int x = 1;
        for (int i = 0; i < CALLS; i++) x = manyReceivers(STEPS[i % kinds], x + i);
        System.out.println(kinds + " receivers: " + x);
    }

    // The counts have classes that are then unloaded.
    static void passingReceivers() throws IOException, ReflectiveOperationException {
        byte[] bytes;
        try (InputStream in = CallingContexts.class.getResourceAsStream("CallingContexts$Passing.class")) {
            bytes = in.readAllBytes();
        }
        int x = 0;
        for (int round = 0; round < 4; round++) {
            Class<?> type = MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
            IntUnaryOperator step = (IntUnaryOperator) type.getConstructor().newInstance();
            for (int i = 0; i < CALLS / 2; i++) x = manyReceivers(step, x);
            System.gc();
        }
        System.out.println("passing receivers: " + x);
    }

    public static void main(String[] arguments) throws Exception {
        surprises();
        receivers(3);
        passingReceivers();
        receivers(7);
        receivers(STEPS.length);
        for (int[] keys : new int[][] {{0, 2}, {2, 4}, {-1, 7}, {999, 1002}}) {
            long sum = 0;
            for (int i = 0; i < CALLS; i++) sum += choosesInLoop(keys[0], keys[1]);
            System.out.println("cases from " + keys[0] + ": " + sum);
        }
        System.out.println("loop: " + staysInLoop());
    }
}
