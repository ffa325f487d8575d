/** Which equal strings are also the same object. With a number as its argument, it interns that many and drops them. */
public class Interning {
    static final String HEAD = "quartz";

    static void compare(String head) {
        String literal = "quartz-lynx";
        String folded = HEAD + "-lynx";
        String built = head.concat("-lynx");
        String interned = built.intern();
        System.out.printf("folded %b, built %b, interned %b%n", folded == literal, built == literal,
                          interned == literal);
    }

    static String neverCalled() {
        return "never interned";
    }

    public static void main(String[] args) {
        compare(HEAD);
        if (args.length == 0) return;
        String padding = ".".repeat(1000);
        int count = Integer.parseInt(args[0]);
        for (int i = 0; i < count; i++) padding.concat(Integer.toString(i)).intern();
        System.out.printf("interned %d MB%n", count / 1000);
    }
}
