import java.util.List;

/** Small things to trace. The argument picks one. */
public class Subjects {
    static class Box {
        int content;
    }

    static double slots(long wide, boolean flag) {
        {
            Object first = "one";
            flag = first == null;
        }
        double second = wide;
        return second / 0;
    }

    static int moved() {
        Box box = new Box();
        System.gc();
        box.content = 5;
        return box.content;
    }

    static int divide(int by) { return 1 / by; }

    static int caught() {
        try {
            return divide(0);
        } catch (ArithmeticException expected) {
            return -1;
        }
    }

    static int loop(int count) {
        int total = 0;
        for (int i = 0; i < count; i++) total += i;
        return total;
    }

    static void forever(int depth) { forever(depth + 1); }

    static void visit(Object item) {}

    public static void main(String[] args) throws InterruptedException {
        switch (args[0]) {
            case "slots": slots(1L << 60 | 1, true); break;
            case "moved": moved(); break;
            case "caught": caught(); break;
            case "loop": loop(Integer.parseInt(args[1])); break;
            case "overflow": forever(0); break;
            case "native": Thread.yield(); break;
            case "callback": List.of(1, 2).forEach(Subjects::visit); break;
            default:
                Thread other = new Thread(() -> loop(1), "other \uD83D\uDE00");
                other.start();
                other.join();
        }
    }
}
