import java.lang.reflect.InvocationTargetException;

/** Behaves, and misbehaves, as its first argument says. */
public class Subject {
    static long even(long n, double unused) {
        long kept = n * 2;
        return kept + odd(n + 1);
    }

    static synchronized long odd(long n) {
        try {
            return 1 + (2 + even(n, 0.5));
        } finally {
            n = 0;
        }
    }

    static void formatting(int level) {
        Integer.toString(level).concat("!").length();
        formatting(level + 1);
    }

    static int bounded(int levels) { return levels == 0 ? 0 : 1 + bounded(levels - 1); }

    public static void reflective() throws ReflectiveOperationException {
        try {
            Subject.class.getMethod("reflective").invoke(null);
        } catch (InvocationTargetException expected) {
            // The overflow has been seen.
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "mutual" -> even(0, 0);
            case "formatting" -> formatting(0);
            case "bounded" -> bounded(Integer.parseInt(args[1]));
            case "reflective" -> reflective();
            case "pretend" -> throw new StackOverflowError();
            case "hang" -> Thread.sleep(Long.MAX_VALUE);
            case "property" -> System.out.println(System.getProperty("word"));
            case "arguments" -> System.exit(args.length == 3 && args[1].equals("[1,2]") && args[2].isEmpty() ? 0 : 9);
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
