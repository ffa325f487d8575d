import java.util.Arrays;
import java.util.function.BooleanSupplier;

/**
 * Prints a line for each thing that a test tries: its value, or what it threw. Tests extend it, to call it by short
 * names.
 */
public class Check {
    public interface Value {
        Object get() throws Throwable;
    }
    public interface Action {
        void run() throws Throwable;
    }

    /** Prints the value, or the exception and its causes with their messages. */
    public static void show(String label, Value value) { print(label, outcome(value, true)); }

    /** Like show, but without the messages, for those that hold addresses or that no specification fixes. */
    public static void kind(String label, Value value) { print(label, outcome(value, false)); }

    public static void attempt(String label, Action action) {
        show(label, () -> {
            action.run();
            return "done";
        });
    }

    public static void attemptKind(String label, Action action) {
        kind(label, () -> {
            action.run();
            return "done";
        });
    }

    /** Like show, once the code has run often enough to be compiled. Every run must give the same outcome. */
    public static void hot(String label, Value value) {
        String first = outcome(value, true);
        for (int i = 0; i < 300; i++) {
            String again = outcome(value, true);
            if (!again.equals(first)) throw new AssertionError(label + ": " + first + ", then " + again);
        }
        print(label, first);
    }

    public static Object[] all(Object... values) { return values; }

    public static Thread start(Action action) {
        Thread thread = new Thread(() -> {
            try {
                action.run();
            } catch (Throwable e) {
                e.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        });
        thread.start();
        return thread;
    }

    /** Runs the action in several threads at once, and waits for them all. */
    public static void together(int count, Action action) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) threads[i] = start(action);
        for (Thread thread : threads) thread.join();
    }

    public static void await(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) Thread.sleep(1);
    }

    /** Collects until the condition holds, and says whether it ever did. */
    public static boolean collectUntil(BooleanSupplier condition) throws InterruptedException {
        for (int i = 0; i < 200 && !condition.getAsBoolean(); i++) {
            System.gc();
            Thread.sleep(i);
        }
        return condition.getAsBoolean();
    }

    // No string concatenation here: that needs invokedynamic, and a test of simpler things should not.
    private static void print(String label, String text) { System.out.println(label.concat(": ").concat(text)); }

    private static String outcome(Value value, boolean withMessages) {
        try {
            String text = Arrays.deepToString(new Object[] {value.get()});
            return text.substring(1, text.length() - 1);
        } catch (Throwable thrown) {
            StringBuilder text = new StringBuilder("threw ");
            for (Throwable e = thrown; e != null; e = e.getCause()) {
                text.append(e == thrown ? "" : " <- ").append(e.getClass().getSimpleName());
                if (withMessages && e.getMessage() != null) text.append(' ').append(e.getMessage());
            }
            // The names of class loaders and hidden classes hold addresses.
            return text.indexOf("@") < 0 ? text.toString() : text.toString().replaceAll("@\\p{XDigit}+", "@");
        }
    }
}
