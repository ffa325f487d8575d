import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Copies a file through a direct buffer, a heap buffer and a stream, and allocates the buffer of each:
 * {@code Buffers FOLDER}. A direct buffer spares the copy between the heap and the kernel, but costs more to make.
 */
public class Buffers {
    private static final int FILE_MEGABYTES = 64;
    private static final int BUFFER_BYTES = 64 << 10;
    private static final int SMALL_BUFFER_BYTES = 4 << 10;
    private static final int ALLOCATIONS = 20_000;
    private static final int ROUNDS = 5;

    interface Task {
        void run() throws IOException;
    }

    static Object allocated;

    static long bestNanos(Task task) throws IOException {
        long best = Long.MAX_VALUE;
        for (int round = 0; round < ROUNDS; round++) {
            long start = System.nanoTime();
            task.run();
            best = Math.min(best, System.nanoTime() - start);
        }
        return best;
    }

    // The target is overwritten in place, so that the kernel's work of growing a file does not drown the difference.
    static void copyByChannel(Path from, Path to, ByteBuffer buffer) throws IOException {
        try (FileChannel in = FileChannel.open(from);
             FileChannel out = FileChannel.open(to, StandardOpenOption.WRITE)) {
            while (in.read(buffer.clear()) >= 0) {
                for (buffer.flip(); buffer.hasRemaining();) out.write(buffer);
            }
        }
    }

    static void copyByStream(Path from, Path to, byte[] buffer) throws IOException {
        try (InputStream in = new FileInputStream(from.toFile());
             RandomAccessFile file = new RandomAccessFile(to.toFile(), "rw");
             OutputStream out = new FileOutputStream(file.getFD())) {
            for (int count; (count = in.read(buffer)) >= 0;) out.write(buffer, 0, count);
        }
    }

    static void copy(String name, Path from, Path to, Task task) throws IOException {
        Files.write(to, new byte[FILE_MEGABYTES << 20]);
        long nanos = bestNanos(task);
        if (Files.mismatch(from, to) != -1) throw new AssertionError("the copy by " + name + " differs");
        System.out.println("copy 64 MB, " + name + " (ms)=" + nanos / 1e6);
    }

    static void allocate(String name, Supplier<Object> maker) throws IOException {
        long nanos = bestNanos(() -> {
            for (int i = 0; i < ALLOCATIONS; i++) allocated = maker.get();
        });
        System.out.println("allocate 4 KB, " + name + " (ns)=" + (double) nanos / ALLOCATIONS);
    }

    public static void main(String[] args) throws IOException {
        byte[] data = new byte[FILE_MEGABYTES << 20];
        new Random(1).nextBytes(data);
        Path from = Files.write(Path.of(args[0], "source"), data);
        Path to = Path.of(args[0], "copy");
        copy("direct buffer", from, to, () -> copyByChannel(from, to, ByteBuffer.allocateDirect(BUFFER_BYTES)));
        copy("heap buffer", from, to, () -> copyByChannel(from, to, ByteBuffer.allocate(BUFFER_BYTES)));
        copy("stream", from, to, () -> copyByStream(from, to, new byte[BUFFER_BYTES]));

        allocate("direct buffer", () -> ByteBuffer.allocateDirect(SMALL_BUFFER_BYTES));
        allocate("heap buffer", () -> ByteBuffer.allocate(SMALL_BUFFER_BYTES));
        allocate("stream", () -> new ByteArrayOutputStream(SMALL_BUFFER_BYTES));
    }
}
