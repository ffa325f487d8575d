// also: deopt
import static java.nio.file.StandardOpenOption.*;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** A mapped file that shrinks makes each kind of access throw InternalError, and a dead buffer is unmapped. */
public class MappedFiles extends Check {
    static final int BYTES = 1 << 16;
    static volatile long sink;

    /** HotSpot may throw a little after the access, at the latest when the thread next calls into the VM. */
    static boolean faults(Action access) throws Throwable {
        try {
            access.run();
            sink = new int[1][1][1].length;
            return false;
        } catch (InternalError error) {
            return error.getMessage().contains("unsafe memory access");
        }
    }

    static void check(String label, FileChannel file, Action access) throws Throwable {
        file.write(ByteBuffer.allocate(1), BYTES - 1);
        for (int i = 0; i < 500; i++) access.run();
        file.truncate(0);
        System.out.println(label + " faults: " + faults(access));
    }

    static boolean isMapped(String name) {
        try {
            return Files.readString(Path.of("/proc/self/maps")).contains(name);
        } catch (java.io.IOException e) {
            throw new AssertionError(e);
        }
    }

    static void increment(ByteBuffer buffer, int from, int to) {
        for (int at = from; at < to; at += 4) buffer.putInt(at, buffer.getInt(at) + 1);
    }

    /** A loop that runs into the end of the file has done each round before it once, also with vectors. */
    static void checkLoop(FileChannel file, ByteBuffer map) throws Throwable {
        int end = 8192, from = end - 4 * 203;
        file.truncate(0).write(ByteBuffer.allocate(1), BYTES - 1);
        for (int i = 0; i < 500; i++) increment(map, from, end + 400);
        file.truncate(end);
        boolean isRight = faults(() -> increment(map, from, end + 400));
        for (int at = from; at < end; at += 4) isRight &= map.getInt(at) == 501;
        System.out.println("a loop faults at its own round: " + isRight);
    }

    static void countOn(ByteBuffer from, ByteBuffer to) {
        for (int at = 0; at < 100; at++) to.put(at, (byte) (from.get(at) + 1));
    }

    /** Each round reads what the one before has written, at another address. */
    static void checkTwoMappings(FileChannel file, ByteBuffer map) throws Throwable {
        ByteBuffer next = file.map(FileChannel.MapMode.READ_WRITE, 1, 100);
        boolean isRight = true;
        for (int i = 0; i < 500; i++) {
            map.put(0, (byte) i);
            countOn(map, next);
            isRight &= map.get(100) == (byte) (i + 100);
        }
        System.out.println("two mappings are one memory: " + isRight);
    }

    static void useMapping(FileChannel file) throws Throwable {
        MappedByteBuffer map = file.map(FileChannel.MapMode.READ_WRITE, 0, BYTES);
        byte[] bytes = new byte[1024];
        long[] longs = new long[128];
        check("get byte", file, () -> sink = map.get(9000));
        check("get long", file, () -> sink = map.getLong(9000));
        check("put int", file, () -> map.putInt(9000, 1));
        check("put double", file, () -> map.putDouble(9001, 1));
        check("bulk get", file, () -> map.get(9000, bytes));
        check("bulk put", file, () -> map.put(9000, bytes));
        check("swapping get", file, () -> map.order(ByteOrder.BIG_ENDIAN).asLongBuffer().get(1000, longs));
        checkLoop(file, map);
        checkTwoMappings(file, map);

        file.write(ByteBuffer.wrap(new byte[] {42}), 9000);
        System.out.println("after the file has grown again: " + map.get(9000));
        System.out.println("mapped: " + isMapped("shrinking"));
        Reference.reachabilityFence(map);
    }

    public static void main(String[] args) throws Throwable {
        try (FileChannel file = FileChannel.open(Path.of("shrinking"), CREATE, READ, WRITE, DELETE_ON_CLOSE)) {
            start(() -> useMapping(file)).join();
        }
        System.out.println("unmapped once dead: " + collectUntil(() -> !isMapped("shrinking")));
    }
}
