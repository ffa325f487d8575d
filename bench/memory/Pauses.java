/**
 * Gives the collector work to be timed from its log: {@code Pauses MEGABYTES}. It builds that much live data, then runs
 * like a server that makes garbage and now and then replaces old data, and then asks for full collections.
 */
public class Pauses {
    /** 24 bytes on either VM. */
    record Node(Node left, int value, Node right) {}

    private static final int TREE_DEPTH = 10;
    private static final int TREE_BYTES = 24 * ((2 << TREE_DEPTH) - 1);
    private static final int STEADY_TREES = (2000 << 20) / TREE_BYTES;
    private static final int TREES_PER_SURVIVOR = 50;
    private static final int FULL_COLLECTIONS = 3;
    private static final int STRIDE = 7919; // a prime, so that replacements scatter over the heap

    static Node garbage;

    static Node tree(int depth) {
        return depth == 0 ? new Node(null, 0, null) : new Node(tree(depth - 1), depth, tree(depth - 1));
    }

    public static void main(String[] args) {
        Node[] live = new Node[(int) ((Long.parseLong(args[0]) << 20) / TREE_BYTES)];
        System.out.println("phase=building");
        for (int i = 0; i < live.length; i++) live[i] = tree(TREE_DEPTH);

        System.out.println("phase=steady");
        int next = 0;
        for (int i = 0; i < STEADY_TREES; i++) {
            garbage = tree(TREE_DEPTH);
            if (i % TREES_PER_SURVIVOR == 0) live[next = (next + STRIDE) % live.length] = garbage;
        }

        System.out.println("phase=full");
        for (int round = 0; round < FULL_COLLECTIONS; round++) {
            // Without fresh gaps all through the old generation there would be nothing to compact.
            for (int i = round; i < live.length; i += 10) live[i] = tree(TREE_DEPTH);
            System.gc();
        }
        System.out.println("trees=" + live.length + " root=" + live[0].value());
    }
}
