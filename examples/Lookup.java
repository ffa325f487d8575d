// The method that docs/compiler.md follows from bytecode to registers.
public class Lookup {
    static class Node {
        int value = 1;
    }

    static int lookup(Node node, int[] table, int key) {
        if (node == null) return -1;
        int index = key + 1;
        return table[index] + node.value;
    }

    public static void main(String[] arguments) {
        Node node = new Node();
        int[] table = new int[8];
        for (int i = 0; i < 1000; i++) lookup(node, table, i & 3);
        System.out.println(lookup(null, table, 100));
    }
}
