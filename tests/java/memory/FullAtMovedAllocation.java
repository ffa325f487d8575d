// flags: -Xmx12m -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,*::opaque*
/**
 * The compiler moves an allocation out of its try block, to the rare path that keeps the object. When the heap is full,
 * that block's handler must get the error all the same.
 */
public class FullAtMovedAllocation {
    static final class Link {
        final Link next;
        long first, second, third, fourth;

        Link(Link next) { this.next = next; }
    }

    static Link kept;

    static boolean add(int number) {
        Link link;
        try {
            link = new Link(kept);
        } catch (OutOfMemoryError full) {
            return false;
        }
        if (number % 4 == 0) kept = link;
        return true;
    }

    static void opaqueFillIf(boolean fills) {
        while (fills) kept = new Link(kept);
    }

    // The exception is made only for the handler, when there is no room for it.
    static int framesOfEarlierException(boolean fills) {
        RuntimeException early = new RuntimeException();
        try {
            opaqueFillIf(fills);
            return 0;
        } catch (OutOfMemoryError full) {
            kept = null;
            return early.getStackTrace().length;
        }
    }

    static int deep(int levels) { return levels == 0 ? framesOfEarlierException(true) : deep(levels - 1); }

    public static void main(String[] args) {
        for (int i = 0; i < 1000; i++) framesOfEarlierException(false);
        System.out.println(deep(100) + " frames");
        for (int round = 0; round < 2; round++) {
            for (int number = 0; add(number); number++) {
            }
            kept = null;
            System.out.println("caught");
        }
    }
}
