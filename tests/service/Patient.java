import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** A VM for the tools to look at. It prints "ready", and ends when its standard input does. */
public class Patient {
    static final class Pen {}

    static class Box {
        long weight = -2;
    }

    static final class Parcel extends Box {
        final int number;
        final byte[] contents = new byte[1000];

        Parcel(int number) { this.number = number; }
    }

    static final class OnStack {}

    static final List<Object> KEPT = new ArrayList<>();
    static volatile boolean isDone;
    static volatile long sink;

    public static void main(String[] args) throws Exception {
        if (args[0].equals("exit")) return;
        Thread[] workers = {};
        switch (args[0]) {
            case "ill" -> fallIll();
            case "crowd" -> gatherCrowd(Integer.parseInt(args[1]));
            case "busy" -> workers = new Thread[] {start("worker-1", Patient::work), start("worker-2", Patient::work)};
            case "leak" -> {
                while (true) KEPT.add(new Parcel(0));
            }
            case "full" -> fillHeap();
            default -> {
            }
        }
        OnStack local = new OnStack();
        System.out.println("ready");
        System.in.read();
        isDone = true;
        for (Thread worker : workers) worker.join();
        KEPT.add(local);
    }

    static Object chain;

    // Says that it is ready without allocating, and makes room only when its input ends.
    static void fillHeap() throws Exception {
        byte[] ready = "ready\n".getBytes();
        var output = new FileOutputStream(FileDescriptor.out);
        output.write(ready, 0, 0);
        System.in.read(ready, 0, 0);
        try {
            while (true) chain = new Object[] {chain};
        } catch (OutOfMemoryError e) {
            output.write(ready, 0, ready.length);
            System.in.read(ready, 0, 1);
            chain = null;
        }
    }

    static Thread start(String name, Runnable body) {
        Thread thread = new Thread(body, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    // A deadlock over a monitor and a ReentrantLock, a thread queued behind it, an odd name, and a leak.
    static void fallIll() {
        Pen pen = new Pen();
        ReentrantLock lock = new ReentrantLock();
        Thread writer = start("writer", () -> write(pen, lock));
        awaitState(writer, Thread.State.TIMED_WAITING);
        awaitState(start("reader", () -> read(pen, lock)), Thread.State.BLOCKED);
        awaitState(start("bystander", () -> take(pen)), Thread.State.BLOCKED);
        awaitState(writer, Thread.State.WAITING);
        start("odd\t\u001b[2J\n\u009b\u6d4b", Patient::parkForever);
        for (int number = 0; number < 200; number++) KEPT.add(new Parcel(number));
        KEPT.add(new int[1 << 20]);
        KEPT.add(ByteBuffer.allocateDirect(3 << 20));
        System.gc();
    }

    static void write(Pen pen, ReentrantLock lock) {
        synchronized (pen) {
            while (!lock.isLocked()) LockSupport.parkNanos(1000);
            lock.lock();
        }
    }

    static void read(Pen pen, ReentrantLock lock) {
        lock.lock();
        take(pen);
    }

    static void awaitState(Thread thread, Thread.State state) {
        while (thread.getState() != state) Thread.yield();
    }

    static void take(Object monitor) {
        synchronized (monitor) { sink++; } // blocked line
    }

    static void parkForever() {
        while (true) LockSupport.park();
    }

    static void gatherCrowd(int count) throws InterruptedException {
        CountDownLatch running = new CountDownLatch(count);
        for (int index = 0; index < count; index++) {
            start("parked-" + index, () -> {
                running.countDown();
                parkForever();
            });
        }
        running.await();
    }

    record Node(Node left, Node right, int value) {
        static Node grow(int depth, int value) {
            return depth == 0 ? null : new Node(grow(depth - 1, 2 * value), grow(depth - 1, 2 * value + 1), value);
        }

        synchronized long sum() { return value + (left == null ? 0 : left.sum() + right.sum()); }
    }

    // Each tree holds the numbers from 1 to 4095.
    static void work() {
        Node[] recent = new Node[16];
        long trees = 0;
        long wrong = 0;
        for (; !isDone; trees++) {
            recent[(int) (trees % recent.length)] = Node.grow(12, 1);
            Node older = recent[(int) (trees * 7 % Math.min(trees + 1, recent.length))];
            synchronized (Patient.class) {
                if (older.sum() != 4095L * 4096 / 2) wrong++;
            }
        }
        System.out.println("worked=" + (trees > 0) + " wrong=" + wrong);
    }
}
