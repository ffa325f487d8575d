import java.util.ArrayList;
import java.util.List;

/**
 * Random Java expressions. They are written as templates, in which a sign and a letter stand for something random:
 *
 * <pre>
 * #I #J #F #D   an int, long, float or double     #B #A   a Box, an int[]      #Z   a condition
 * $I ... $A     a variable of that type           @I ...  a place to store it  %I.. a constant
 * #X            an index, nearly always in 0..7   #L      a condition that is false during warm-up
 * {a;b;c}       one of these, if there is no space after the brace
 * </pre>
 */
final class SourceExpressions {
    record Callee(String name, String signature, int cost) {}

    private static final String[] INTEGERS = {"(#T {+;-;*;&;|;^} #T)",
                                              "(#T {+;-} #T)",
                                              "($T {+;-;*;&;|;^} %T)",
                                              "(%T {-;+;*} #T)",
                                              "(#T {<<;>>;>>>} #I)",
                                              "(#T {<<;>>;>>>} %I)",
                                              "(#T {/;%} (#T | 1))",
                                              "(#T {/;%} %N)",
                                              "({-;~}#T)",
                                              "Math.{min;max}(#T, #T)",
                                              "Math.abs(#T)",
                                              "($T{++;--})",
                                              "({++;--}$T)",
                                              "(@T {=;+=;^=} #T)",
                                              "(#Z ? #T : #T)",
                                              "(#Z ? %T : %T)",
                                              "(($T {+;-;*;&;<<;>>} %T) {+;-;*;&;>>>;<<} %T)",
                                              "($T {-;^;&;|;+} $T)",
                                              "(#L ? #T : $T)"};
    private static final String[] INTS = {
        "((int) #{J;F;D})",
        "((int) ({byte;short;char}) #{I;I;J;F;D})",
        "#A[#X]",
        "#A.length",
        "#B.{i;id;get()}",
        "(+#B.{b;s;c})",
        "(+{ab;as;ac}[#X])",
        "(#Z ? 1 : 0)",
        "Long.compare(#J, #J)",
        "Double.compare(#D, #D)",
        "Integer.{bitCount;numberOfLeadingZeros;numberOfTrailingZeros;reverseBytes;signum;highestOneBit}(#I)",
        "Long.{bitCount;numberOfLeadingZeros;numberOfTrailingZeros}(#J)",
        "Integer.rotate{Left;Right}(#I, #I)",
        "bits(#F)",
        "descend(#I & 3, #B)",
        "#B.add(#I)",
        "Integer.valueOf(#I).intValue()",
        "{pick(#I);face(#I);pick(0)}.apply(#I, #B)",
        "face(#I).twice(#I)",
        "(+\"tos\\u0161cache\".charAt(#X))",
        "(+\"register\".charAt(#X))",
        "Math.round(#F)",
        "(#L ? Lazy.value : #I)",
        "(int) (@{b;s;c} {+=;>>>=;*=} #I)",
        "(#I {&;%} 8)",
        "Math.floorMod(#I, %N)"};
    private static final String[] LONGS = {"((long) #{I;I;F;D})",
                                           "(#I & 0xffffffffL)",
                                           "aj[#X]",
                                           "#B.j",
                                           "bits(#D)",
                                           "Math.multiplyHigh(#J, #J)",
                                           "Long.{reverseBytes;lowestOneBit}(#J)",
                                           "Long.rotateLeft(#J, #I)",
                                           "((long) #I * #I)",
                                           "Math.round(#D)",
                                           "Math.{add;multiply;subtract}Exact((long) #I, #J >> 33)"};
    private static final String[] REALS = {
        "(#T {+;-;*;/} #T)", "($T {+;-;*;/} %T)",    "(%T {+;-;*;/} $T)", "(-#T)",  "Math.{min;max}(#T, #T)",
        "Math.abs(#T)",      "(@T {=;+=;*=} #T)",    "(#Z ? #T : #T)",    "($T++)", "($T - $T)",
        "(#T * #T + #T)",    "Math.fma(#T, #T, #T)", "(#T % #T)"};
    private static final String[] FLOATS = {"((float) #{I;J;D})", "af[#X]", "#B.f", "Float.intBitsToFloat(#I)",
                                            "((float) (short) #I % #F)"};
    private static final String[] DOUBLES = {"((double) #{I;J;F})",
                                             "ad[#X]",
                                             "#B.d",
                                             "Math.{sqrt;floor;ceil;rint;signum}(#D)",
                                             "Double.longBitsToDouble(#J)",
                                             "Math.pow(#D, 2)",
                                             "((double) #I % #D)"};
    private static final String[] CONDITIONS = {
        "(#I {<;<=;>;>=;==;!=} {#I;%I;0})",
        "($I {<;<=;>;>=;==;!=} {$I;%I})",
        "(#J {<;<=;>;>=;==;!=} {#J;%J;0})",
        "(#F {<;<=;>;>=;==;!=} #F)",
        "(#D {<;<=;>;>=;==;!=} #D)",
        "(!($D {<;<=;>;>=} {$D;%D}))",
        "((#I & {1;3;4;15}) {==;!=} 0)",
        "(#Z {&&;||;^;&;==} #Z)",
        "(#B {==;!=} {#B;null})",
        "($A {==;!=} #A)",
        "({objects[#X];(Object) #B;(Object) face(#I);(Object) $A} instanceof {Box;Face;Base;Second;int[];Cloneable})",
        "{sz;az[#X];#B.z}",
        "#L",
        "(Integer.compareUnsigned(#I, #I) < 0)",
        "($I + %I {<;>} $I)"};
    private static final String[] BOXES = {
        "$B", "new Box(#I)", "box(#I)", "#B.next", "(#Z ? #B : #B)", "((Box) objects[#X])", "($B = #B)"};
    private static final String[] ARRAYS = {"$A", "$A", "row(#I)", "rows[#I & 3]", "(new int[8])", "(#Z ? $A : #A)"};
    private static final String[] THROWING_INTS = {"(#I {/;%} #I)",         "(int) (#J {/;%} #J)",
                                                   "failIf(#I, {3;15;63})", "Math.{add;multiply;subtract}Exact(#I, #I)",
                                                   "(#I / (phase - 1))",    "new int[#I % 8 + 6].length"};

    private final Choices choose;
    final List<Callee> callees = new ArrayList<>();
    /** Names in scope, each starting with the letter of its type. Those with k are loop counters, and only read. */
    final List<String> variables = new ArrayList<>();
    /** How often the code being written runs for each call of its method, and the operations that a call costs. */
    int repeats = 1, cost;
    int costLimit;
    /** Inside the class hierarchy, where a virtual call could recurse for ever. */
    boolean isInLeaf;
    boolean hasThis;

    SourceExpressions(Choices choose) { this.choose = choose; }

    static String typeName(char type) {
        return List.of("int", "long", "float", "double", "Box", "int[]").get("IJFDBA".indexOf(type));
    }

    String expand(String template, int depth) {
        StringBuilder text = new StringBuilder();
        String plain = choose.alternatives(template);
        for (int at = 0; at < plain.length(); at++) {
            char sign = plain.charAt(at), type = at + 1 < plain.length() ? plain.charAt(at + 1) : ' ';
            if ("#$@%".indexOf(sign) < 0 || !Character.isLetter(type)) {
                text.append(sign);
                continue;
            }
            at++;
            text.append(switch (sign) {
                case '#' -> expression(type, depth);
                case '$' -> variable(type);
                case '@' -> place(type, depth);
                default -> constant(type);
            });
        }
        return text.toString();
    }

    private String expression(char type, int depth) {
        cost += repeats;
        if (type == 'X') return index(depth);
        if (type == 'L') return expand("({phase > 0;phase == 1;phase == 2;round == 77;phase > 0 && ($I & 3) == 0})", 0);
        if (depth <= 0 || choose.oneIn(5)) return leaf(type);
        if (choose.oneIn(8)) {
            String call = call(type, depth);
            if (call != null) return call;
        }
        String template = choose.of(switch (type) {
            case 'I' -> choose.oneIn(40) ? THROWING_INTS : choose.oneIn(2) ? INTEGERS : INTS;
            case 'J' -> choose.oneIn(3) ? LONGS : INTEGERS;
            case 'F' -> choose.oneIn(3) ? FLOATS : REALS;
            case 'D' -> choose.oneIn(3) ? DOUBLES : REALS;
            case 'Z' -> CONDITIONS;
            case 'B' -> BOXES;
            default -> ARRAYS;
        });
        if (template.contains("face(")) {
            if (isInLeaf) return leaf(type);
            cost += 20 * repeats;
        }
        return expand(template.replaceAll("(?<=[#$@%])T", "" + type), depth - 1);
    }

    private String leaf(char type) {
        if (type == 'Z') return expand("($I {<;>;!=} {$I;%I})", 0);
        if (type == 'B') return choose.oneIn(6) ? choose.of("shared", "FIXED") : variable(type);
        if (type == 'A') return choose.oneIn(6) ? "ai" : variable(type);
        if (type == 'I' && choose.oneIn(3) && !named('k').isEmpty()) return choose.among(named('k'));
        return choose.oneIn(4) ? constant(type) : choose.oneIn(6) ? place(type, 0) : variable(type);
    }

    private String index(int depth) {
        List<String> counters = named('k');
        if (!counters.isEmpty() && choose.oneIn(2)) {
            return choose.among(counters) + (choose.oneIn(3) ? "" : " & 7");
        }
        if (choose.oneIn(30)) return expand("{#I % 9;#I & 8;#I >>> 29;7 + phase;-phase;#I & 15}", depth - 1);
        return choose.oneIn(2) ? "" + choose.below(8) : expand("#I & 7", depth - 1);
    }

    /** A call of an earlier method with that result, or null if there is none that the program has time for. */
    String call(char type, int depth) {
        List<Callee> fitting =
            callees.stream().filter(c -> c.signature.charAt(0) == type && cost + c.cost * repeats < costLimit).toList();
        if (fitting.isEmpty()) return null;
        return call(choose.among(fitting), depth);
    }

    String call(Callee callee, int depth) {
        cost += callee.cost * repeats;
        List<String> arguments = new ArrayList<>();
        for (char parameter : callee.signature.substring(1).toCharArray()) {
            arguments.add(expression(parameter, Math.min(depth - 1, 1)));
        }
        return callee.name + "(" + String.join(", ", arguments) + ")";
    }

    private List<String> named(char letter) { return variables.stream().filter(v -> v.charAt(0) == letter).toList(); }
    private String variable(char type) { return choose.among(named(Character.toLowerCase(type))); }

    private String place(char type, int depth) {
        if (hasThis && Character.isUpperCase(type) && choose.oneIn(4)) return "t" + Character.toLowerCase(type);
        String options = switch (type) {
            case 'I' -> "{$I;$I;$I;si;$B.i;#B.i;$A[#X];#A[#X];volatileInt}";
            case 'J' -> "{$J;$J;$J;sj;$B.j;aj[#X];volatileLong}";
            case 'F' -> "{$F;$F;sf;$B.f;af[#X]}";
            case 'D' -> "{$D;$D;sd;$B.d;ad[#X]}";
            default -> "{s?;$B.?;a?[#X]}".replace('?', type);
        };
        return expand(options, depth - 1);
    }

    private String constant(char type) {
        int integer = choose.anyInt();
        return switch (type) {
            case 'I' -> "(" + integer + ")";
            case 'N' -> "(" + (integer == 0 ? 10 : integer) + ")";
            case 'J' -> "(" + choose.anyLong() + "L)";
            default -> choose.realLiteral(type == 'F');
        };
    }
}
