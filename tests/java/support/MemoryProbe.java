import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/** The program of tests/memory, for what HotSpot has no flag for or prints differently. */
public class MemoryProbe {
    static volatile Object kept;

    public static class Guest {}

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

    static void defineAndDrop() throws IOException {
        byte[] bytes = Guest.class.getResourceAsStream("MemoryProbe$Guest.class").readAllBytes();
        new ClassLoader() {
            {
                defineClass(null, bytes, 0, bytes.length);
            }
        };
    }

    public static void main(String[] args) throws Exception {
        for (String step : args) {
            switch (step) {
                case "sizes" -> growAndShrink();
                case "threads" -> exhaustThreads();
                case "define" -> defineAndDrop();
                case "gc" -> System.gc();
                case "garbage" -> {
                    for (int i = 0; i < 10_000; i++) kept = new byte[2000];
                }
                default -> throw new IllegalArgumentException(step);
            }
        }
    }
}
