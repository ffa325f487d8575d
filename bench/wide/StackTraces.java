import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Exceptions and stack walks, 30 calls deep. */
public final class StackTraces {
    private static long descend(int depth, LongSupplier bottom) {
        return depth == 0 ? bottom.getAsLong() : descend(depth - 1, bottom) + 1;
    }

    public static long thrown(int scale) {
        long caught = 0;
        for (int i = 0; i < 3000 * scale; i++) {
            try {
                descend(30, () -> { throw new IllegalStateException(); });
            } catch (IllegalStateException e) {
                caught++;
            }
        }
        return caught;
    }

    public static long elements(int scale) {
        long sum = 0;
        for (int i = 0; i < 1000 * scale; i++)
            sum += descend(30, () -> new Throwable().getStackTrace()[5].getLineNumber());
        return sum;
    }

    public static long walker(int scale) {
        long sum = 0;
        for (int i = 0; i < 1000 * scale; i++) sum += descend(30, () -> StackWalker.getInstance().walk(Stream::count));
        return sum;
    }
}
