import static java.lang.Thread.State.BLOCKED;

import java.util.concurrent.Phaser;

/** One thread spins and two deadlock. Then it prints its process id and waits a minute to be looked at. */
public class Stuck {
    static class Pen {}

    static class Paper {}

    static final Phaser BOTH_HOLD_ONE = new Phaser(2);
    static volatile boolean isReady;

    static void spin() {
        while (!isReady) {}
    }

    static void takeBoth(Object first, Object second) {
        synchronized (first) {
            BOTH_HOLD_ONE.arriveAndAwaitAdvance();
            synchronized (second) {
                isReady = true;
            }
        }
    }

    static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws InterruptedException {
        Pen pen = new Pen();
        Paper paper = new Paper();
        Thread writer = start("writer", () -> takeBoth(pen, paper));
        Thread painter = start("painter", () -> takeBoth(paper, pen));
        while (writer.getState() != BLOCKED || painter.getState() != BLOCKED) Thread.sleep(10);
        start("spinner", Stuck::spin);
        System.out.println(ProcessHandle.current().pid());
        Thread.sleep(60_000);
    }
}
