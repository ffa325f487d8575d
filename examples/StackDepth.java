/** How deep can a method call itself before StackOverflowError? That depends on the size of the thread's stack. */
public class StackDepth {
    private static int depth;

    private static void descend() {
        depth++;
        descend();
    }

    private static void measure() {
        depth = 0;
        try {
            descend();
        } catch (StackOverflowError expected) {
            // The stack has unwound to here, and `depth` says how far down it went.
        }
    }

    public static void main(String[] args) throws InterruptedException {
        for (int kilobytes : new int[] {256, 1024}) {
            Thread thread = new Thread(null, StackDepth::measure, "diver", kilobytes * 1024L);
            thread.start();
            thread.join();
            System.out.printf("%4d KB of stack: depth %d%n", kilobytes, depth);
        }
    }
}
