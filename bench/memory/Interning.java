/** Keeps a million strings that have 100,000 different values: {@code Interning intern|keep}. */
public class Interning {
    private static final int STRINGS = 1_000_000;
    private static final int VALUES = 100_000;

    static long heapUsed() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    public static void main(String[] args) {
        long before = heapUsed();
        String[] strings = new String[STRINGS];
        for (int i = 0; i < STRINGS; i++) strings[i] = "customer-".concat(Integer.toString(i * 31 % VALUES));
        if (args[0].equals("intern")) {
            long start = System.nanoTime();
            for (int i = 0; i < STRINGS; i++) strings[i] = strings[i].intern();
            System.out.println("intern (ns)=" + (double) (System.nanoTime() - start) / STRINGS);
        }
        System.out.println("heap used (MB)=" + (heapUsed() - before) / (double) (1 << 20));
        if (!strings[0].equals(strings[VALUES])) throw new AssertionError();
    }
}
