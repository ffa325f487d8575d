import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * The random decisions behind one program. A program is made of numbered parts. Any of them can be left out,
 * and the rest stays much as it was. That is how a failure is reduced.
 */
final class Choices {
    private final long seed;
    private final Set<Integer> omitted;
    private SplittableRandom random;
    private int parts;
    private int silence;
    /** The parts that the program does contain. */
    final List<Integer> kept = new ArrayList<>();

    Choices(long seed, Set<Integer> omitted) {
        this.seed = seed;
        this.omitted = omitted;
        random = new SplittableRandom(seed);
    }

    /** Numbers a part that has none inside it, and makes it unless it is omitted. */
    void part(Runnable make) {
        int number = parts++;
        if (omitted.contains(number)) return;
        kept.add(number);
        with(new SplittableRandom(seed * 1_000_003 + number + 1).split(), make);
    }

    /** For code that cannot be left out, and whose number of decisions depends on the parts before it. */
    void isolated(Runnable make) { with(random.split(), make); }

    private void with(SplittableRandom stream, Runnable make) {
        SplittableRandom outer = random;
        random = stream;
        make.run();
        random = outer;
    }

    /** Makes a part that may contain others, omitted or not so that their numbers hold. Returns whether it stays. */
    boolean nestingPart(Runnable make) {
        int number = parts++;
        boolean stays = !omitted.contains(number);
        if (stays && silence == 0) kept.add(number);
        if (!stays) silence++;
        make.run();
        if (!stays) silence--;
        return stays;
    }

    int below(int limit) { return random.nextInt(limit); }
    int between(int low, int high) { return low + below(high - low + 1); }
    boolean oneIn(int odds) { return below(odds) == 0; }

    @SafeVarargs
    final <T> T of(T... options) {
        return options[below(options.length)];
    }
    <T> T among(List<T> options) { return options.get(below(options.size())); }

    /** Replaces each {a;b;c} by one of them, if there is no space after the brace. They do not nest. */
    String alternatives(String template) {
        for (int open = template.indexOf('{'); open >= 0; open = template.indexOf('{', open + 1)) {
            if (open + 1 == template.length() || Character.isWhitespace(template.charAt(open + 1))) continue;
            int close = template.indexOf('}', open);
            String chosen = of(template.substring(open + 1, close).split(";", -1));
            template = template.substring(0, open) + chosen + template.substring(close + 1);
            open--;
        }
        return template;
    }

    int anyInt() {
        return switch (below(5)) {
            case 0, 1 -> Kit.INTS[below(Kit.INTS.length)];
            case 2 -> between(-10, 20);
            case 3 -> of(1, -1) * (1 << below(32)) + between(-1, 1);
            default -> random.nextInt() >> below(32);
        };
    }

    long anyLong() {
        return switch (below(4)) {
            case 0 -> Kit.LONGS[below(Kit.LONGS.length)];
            case 1 -> anyInt();
            case 2 -> of(1, -1) * (1L << below(64)) + between(-1, 1);
            default -> random.nextLong() >> below(64);
        };
    }

    double anyDouble() { return oneIn(2) ? Kit.DOUBLES[below(Kit.DOUBLES.length)] : anyInt() / 8.0; }

    /** A float or a double, as Java source. */
    String realLiteral(boolean isFloat) {
        double value = isFloat ? (float) anyDouble() : anyDouble();
        String suffix = isFloat ? "f" : "";
        if (Double.isFinite(value)) return "(" + value + suffix + ")";
        return "(" + (Double.isNaN(value) ? 0 : Math.signum(value)) + suffix + " / 0)";
    }

    /** Most programs stay short. Some run long enough to be compiled at the default threshold. */
    int warmUpRounds() { return oneIn(16) ? 2600 : oneIn(2) ? 260 : 70; }
}
