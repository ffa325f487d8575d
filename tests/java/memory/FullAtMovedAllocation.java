// flags: -Xmx12m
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

    public static void main(String[] args) {
        for (int round = 0; round < 2; round++) {
            for (int number = 0; add(number); number++) {
            }
            kept = null;
            System.out.println("caught");
        }
    }
}
