/**
 * Objects of the old generation, for finding stores that mark no card. Each has cards to itself and is lent for one
 * call, so no other store marks them. What the probe left there is read only after a collection.
 */
final class OldObjects extends World {
    private static final int COUNT = 2048;
    private static final int CARD_SLOTS = 128;
    /** Nodes and arrays in turn: the arrays keep the nodes apart. */
    private static final Object[] ALL = new Object[2 * COUNT];
    private static int first, lent;

    static {
        for (int k = 0; k < COUNT; k++) {
            Node node = new Node(0);
            wipe(node);
            ALL[2 * k] = node;
            ALL[2 * k + 1] = new Object[3 * CARD_SLOTS];
        }
        System.gc();
    }

    static Node lendNode() { return (Node) ALL[2 * lend()]; }
    static Object[] lendArray() { return (Object[]) ALL[2 * lend() + 1]; }

    private static int lend() {
        Driver.hasBorrowed = true;
        return (first + lent++ % COUNT) % COUNT;
    }

    /** Collects, and returns a digest of all that was lent. */
    static long takeBack() {
        Opaque.collect();
        long sum = 0;
        for (lent = Math.min(lent, COUNT); lent > 0; lent--, first = (first + 1) % COUNT) {
            sum = sum * 31 + Opaque.digest(ALL[2 * first]);
            wipe((Node) ALL[2 * first]);
            Object[] array = (Object[]) ALL[2 * first + 1];
            for (int k = 0; k < array.length; k++) {
                if (array[k] == null) continue;
                sum = sum * 31 + k + Opaque.digest(array[k]);
                array[k] = null;
            }
        }
        return sum;
    }
}
