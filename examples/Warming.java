/** A method that becomes hot with one kind of argument, and then meets another. */
public class Warming {
    interface Step {
        int apply(int value);
    }

    static class Doubling implements Step {
        public int apply(int value) {
            return value * 2;
        }
    }

    static class Squaring implements Step {
        public int apply(int value) {
            return value * value;
        }
    }

    static int advance(Step step, int value) {
        if (value < 0) return 0;
        return step.apply(value) + 1;
    }

    static int repeat(Step step) {
        int total = 0;
        for (int i = 0; i < 20_000; i++) total += advance(step, i);
        return total;
    }

    public static void main(String[] args) {
        System.out.println(repeat(new Doubling()));
        if (args.length != 0) System.out.println(repeat(new Squaring()));
    }
}
