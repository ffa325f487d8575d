import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * Makes and drops threads, class loaders, lambdas, hidden classes, interned strings and direct buffers, and prints the
 * resident memory as it goes: {@code Churn SECONDS}. The exit status is 1 if the last quarter of the run took over 5%
 * more memory than the second.
 */
public class Churn {
    private static final int SAMPLES = 20;
    private static final int CALLS = 30_000; // enough for each new class to be compiled

    /** Every loader defines this anew, and so links its lambda and its string concatenation anew. */
    public static class Guest implements IntUnaryOperator {
        @Override
        public int applyAsInt(int seed) {
            IntUnaryOperator step = value -> value * 31 + seed;
            int result = 0;
            for (int i = 0; i < CALLS; i++) result = step.applyAsInt(result);
            return ("guest-" + seed + "-" + result).intern().length();
        }
    }

    public static class Hidden implements IntUnaryOperator {
        @Override
        public int applyAsInt(int seed) {
            return seed + 1;
        }
    }

    static class GuestLoader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static final byte[] GUEST = bytesOf(Guest.class), HIDDEN = bytesOf(Hidden.class);
    static volatile long checksum;

    static byte[] bytesOf(Class<?> type) {
        try (InputStream in = Churn.class.getResourceAsStream(type.getName() + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    static int run(Class<?> type, int seed) throws ReflectiveOperationException {
        return ((IntUnaryOperator) type.getConstructor().newInstance()).applyAsInt(seed);
    }

    static void work(int round) {
        try {
            GuestLoader loader = new GuestLoader();
            checksum += run(loader.define(GUEST), round);
            checksum += run(MethodHandles.lookup().defineHiddenClass(HIDDEN, true).lookupClass(), round);
            Class<?>[] interfaces = {Runnable.class};
            ((Runnable) Proxy.newProxyInstance(loader, interfaces, (proxy, method, arguments) -> null)).run();
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
        for (int i = 0; i < 100; i++) checksum += (round + "/" + i).intern().length();
        checksum += ByteBuffer.allocateDirect(16 << 10).putInt(0, round).getInt(0);
    }

    static long residentKilobytes() throws IOException {
        return 4 * Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]);
    }

    static long highest(long[] samples, int quarter) {
        return Arrays.stream(samples, (quarter - 1) * SAMPLES / 4, quarter * SAMPLES / 4).max().orElseThrow();
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            System.exit(2);
        });
        long period = Long.parseLong(args[0]) * 1_000_000_000 / SAMPLES;
        long[] peaks = new long[SAMPLES];
        int rounds = 0;
        for (int sample = 0; sample < SAMPLES; sample++) {
            for (long end = System.nanoTime() + period; System.nanoTime() < end;) {
                for (int i = 0; i < 10; i++) {
                    int round = rounds++;
                    Thread thread = new Thread(() -> work(round));
                    thread.start();
                    thread.join();
                }
                peaks[sample] = Math.max(peaks[sample], residentKilobytes());
            }
            System.out.printf("%4d s %9d rounds %7.1f MB resident at most%n", (sample + 1) * period / 1_000_000_000,
                              rounds, peaks[sample] / 1024.0);
        }
        double growth = (double) highest(peaks, 4) / highest(peaks, 2) - 1;
        System.out.printf("The last quarter against the second: %+.1f%%%n", 100 * growth);
        System.exit(growth > 0.05 ? 1 : 0);
    }
}
