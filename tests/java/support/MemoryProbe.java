import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;

/** The program of tests/memory, for what HotSpot has no flag for or prints differently. */
public class MemoryProbe {
    static volatile Object kept;

    public static class Guest {
        @Override
        public int hashCode() {
            int hash = 0;
            for (int i = 0; i < 20; i++) hash += Integer.toHexString(i).concat(Long.toString(i)).hashCode();
            return hash;
        }
    }

    static long residentMegabytes() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) / 256;
    }

    static void printSizes() throws IOException {
        System.out.println((Runtime.getRuntime().totalMemory() >> 20) + " " + residentMegabytes());
    }

    static void growAndShrink() throws IOException {
        printSizes();
        byte[][] blocks = new byte[100_000][];
        kept = blocks;
        for (int i = 0; i < blocks.length; i++) blocks[i] = new byte[1500];
        printSizes();
        kept = blocks = null;
        for (int i = 0; i < 3; i++) System.gc();
        printSizes();
    }

    static void exhaustThreads() throws InterruptedException {
        Semaphore gate = new Semaphore(0);
        List<Thread> threads = new ArrayList<>();
        try {
            while (threads.size() < 1000) {
                Thread thread = new Thread(gate::acquireUninterruptibly);
                thread.start();
                threads.add(thread);
            }
        } catch (OutOfMemoryError error) {
            System.out.println("started " + threads.size() + ": " + error.getMessage());
        }
        gate.release(threads.size());
        for (Thread thread : threads) thread.join();
    }

    static class GuestLoader extends ClassLoader {
        Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }
    }

    static Class<?> defineGuest() throws IOException {
        try (InputStream in = Guest.class.getResourceAsStream("MemoryProbe$Guest.class")) {
            return new GuestLoader().define(in.readAllBytes());
        }
    }

    static long codeKilobytes() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("CodeCache")) return pool.getUsage().getUsed() >> 10;
        }
        throw new AssertionError("no code cache");
    }

    static void runGuestsAndUnload() throws Exception {
        long[] sizes = {codeKilobytes(), 0, 0};
        for (int i = 0; i < 500; i++) {
            Object guest = defineGuest().getConstructor().newInstance();
            for (int call = 0; call < 5; call++) {
                if (guest.hashCode() != new Guest().hashCode()) throw new AssertionError();
            }
        }
        sizes[1] = codeKilobytes();
        System.gc();
        sizes[2] = codeKilobytes();
        System.out.println(Arrays.toString(sizes));
    }

    public static void main(String[] args) throws Exception {
        for (String step : args) {
            switch (step) {
                case "sizes" -> growAndShrink();
                case "threads" -> exhaustThreads();
                case "define" -> defineGuest();
                case "code" -> runGuestsAndUnload();
                case "gc" -> System.gc();
                case "garbage" -> {
                    for (int i = 0; i < 10_000; i++) kept = new byte[2000];
                }
                default -> throw new IllegalArgumentException(step);
            }
        }
    }
}
