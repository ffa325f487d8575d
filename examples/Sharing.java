import java.util.concurrent.Phaser;

/** Two threads run one method in lock step: both read a counter before either writes it. */
public class Sharing extends Thread {
    static class Counter {
        int value;
    }

    static final Phaser TOGETHER = new Phaser(2);

    final Counter escaped;

    Sharing(String name, Counter escaped) {
        super(name);
        this.escaped = escaped;
    }

    static void increment(Counter counter) {
        int seen = counter.value;
        TOGETHER.arriveAndAwaitAdvance();
        counter.value = seen + 1;
        TOGETHER.arriveAndAwaitAdvance();
    }

    @Override
    public void run() {
        int local = 0;
        Counter confined = new Counter();
        for (int round = 0; round < 3; round++) {
            local++;
            increment(confined);
            increment(escaped);
        }
        System.out.printf("%s: local %d, confined %d%n", getName(), local, confined.value);
    }

    public static void main(String[] args) throws InterruptedException {
        Counter counter = new Counter();
        Thread left = new Sharing("left", counter);
        Thread right = new Sharing("right", counter);
        left.start();
        right.start();
        left.join();
        right.join();
        System.out.printf("6 increments of the escaped counter made %d%n", counter.value);
    }
}
