import java.util.ArrayList;
import java.util.List;

/** A random program as Java source: a small class hierarchy, and methods that call those written before them. */
final class SourceProgram extends SourceWriter {
    private static final String[] SIMPLE = {"@I {=;+=;-=;^=;*=;<<=;>>=} #I;",
                                            "$I = #I;",
                                            "$I += %I;",
                                            "@J {=;+=;-=;^=;*=;>>>=} #J;",
                                            "$J = #J;",
                                            "@F {=;+=;*=} #F;",
                                            "@D {=;-=;/=} #D;",
                                            "@{b;s;c} {+=;^=;-=} #I;",
                                            "{sz;az[#X];$B.z} = #Z;",
                                            "mix(#{I;J;F;D});",
                                            "mix(#{I;J;B;A});",
                                            "$B = #B;",
                                            "$A = #A;",
                                            "$B.set(#I);",
                                            "$B = new Box(#I);",
                                            "$I += #{J;F;D};"};
    private static final String[] PATTERNS = {
        // Stores that may alias a load before and after them.
        "mix(b0.i + (#B.i = #I) + b0.i);", "mix(a0[3] + (#A[#X] = #I) + a0[3]);",
        "{ b0.j = #J; $B.j = #J; mix(b0.j); }", "{ sb = (byte) #I; $B.c = (char) #I; mix(sb + $B.c); }",
        "{ si = #I; $I = #I; mix(si); }",
        // Objects that escape late, or never.
        "if (#L) shared = $B;", "if (#L) objects[#X] = $B;", "$B.next = #B;", "if (#L) mix($B);",
        "{ Box t = new Box(#I); t.next = new Box(#I); t.next.d = #D; if (#Z) t.i++; if (#L) mix(t); $D = t.next.d; }",
        "{ int[] t = { #I, #I, #I }; t[1] += #I; if (#L) mix(t[#I & 3]); $I = t[0] - t[1] + t.length; }",
        "{ Box t = new Box(#I), u = #Z ? t : new Box(#I); u.j = #J; t.b += #I; mix(t.j + u.b); }",
        // A test that is made twice.
        "{ int t = #I & 3, u = t == 0 ? $B.add(#I) : #I; if (t == 0) mix(u + #I); else $I = u - $B.add(t); }",
        // Critical sections that may be joined.
        "{ Box t = $B; synchronized (t) { t.i += $I; } if (#Z) synchronized (t) { $I = t.add(#I); } mix(t.add(1)); }",
        // Values that change places, which a register allocator must do at once.
        "{ int t = i0; i0 = i1; i1 = $I; $I = t; }", "{ double t = d0; d0 = $D; $D = t; }",
        "{ Box t = b0; b0 = $B; $B = t; }", "System.arraycopy($A, #I & 3, #A, #I & 3, {#I & 3;4;5});",
        "$A = $A.clone();", "java.util.Arrays.fill($A, #I);", "if (#Z && #L) throw new Failure(#I);",
        "mix(Thread.holdsLock($B) ? 1 : 0);",
        "{ Object[] t = #L ? new String[1] : new Box[1]; t[0] = #B; mix((Box) t[0]); }",
        "{ long[][] t = new long[2][#I & 3 | 1]; t[#I & 1][0] = #J; mix(t[1][0] + t[0].length); }"};
    // Linking these takes longer than a whole program otherwise does, so they are rare.
    private static final String[] DYNAMIC = {
        "{ Box t = $B; long u = #J; Face v = (x, y) -> t.i += x + y.get() + (int) u; $I = v.twice(#I); }",
        "mix((\"\" + #I + (char) #I).hashCode());",
        "{ var t = new java.util.concurrent.atomic.AtomicLong(#J); t.compareAndSet($J, #J); $J = t.addAndGet(#I); }"};
    // K is the counter, and R an array. None makes more than a dozen trips, and some leave the array's bounds.
    private static final String[] LOOPS = {
        "for (int K = {0;0;1;-phase;#I & 3}; K < {R.length;R.length;R.length - 1;8;R.length + phase}; K{++; += 2; += "
            + "3})",
        "for (int K = 0; K {<;<=;!=} {7;3;0 + phase;(i0 & 7)} && K < 9; K++)",
        "for (int K = 0, N = #I & 7; K {<;<=} N; K++)",
        "for (int K = {R.length - 1;7;R.length - 1 + phase}; K {>=;>} {0;0;-phase}; K{--; -= 2})",
        "for (int K = 0x7ffffffa + (#I & 3); K > 0; K{++; += 2})",
        "for (int K = 0x7ffffff8, N = 0x7fffffff - (#I & 3); K < N; K++)",
        "for (int K = 0x80000005; K < 0; K{--; -= 3})",
        "for (int K = #I & 3; K < R.length && K >= 0; K += {0x7fffffff;0x7ffffffd;1 + phase * 0x3fffffff})",
        "for (int K = 1; K < 9; K {<<= 1;*= 3})"};

    private final SourceExpressions expressions;
    private final List<String> loops = new ArrayList<>();
    private int names;
    private char result;

    SourceProgram(Choices choose) {
        super(choose);
        expressions = new SourceExpressions(choose);
    }

    @Override
    String write(String name) {
        line("public class " + name + " extends Kit {");
        hierarchy();
        expressions.hasThis = choose.oneIn(2);
        for (int count = choose.between(2, 5), k = 0; k < count; k++) method("m" + k, k == count - 1);
        int warmUp = choose.warmUpRounds();
        line("int warmUpRounds() { return " + warmUp + "; }");

        open("void step(int i0, long j0, float f0, double d0) {", 'V', 900, "i0", "j0", "f0", "d0");
        for (var callee : expressions.callees) {
            if (expressions.cost > 500 && callee.cost() > 200) continue;
            part(
                () -> line("try { mix(" + expressions.call(callee, 1) + "); } catch (RuntimeException e) { mix(e); }"));
        }
        close();

        open("void spin(int i0, long j0, float f0, double d0) {", 'V', 100, "i0", "j0", "f0", "d0");
        int trips = warmUp > 1000 ? 12000 : 400;
        line(choose.oneIn(4) ? "synchronized (b1) {" : "{");
        line("for (int trip = 0; trip < " + trips + "; trip++) try {");
        line("if (trip == " + (trips - 20) + ") phase++;");
        line("i0 += trip;");
        block(1, 3);
        line("} catch (RuntimeException e) { mix(e); trip += 3; }");
        line("}");
        close();
        line("}");
        return text.toString();
    }

    // The first class is alone during warm-up, or has company from the start. The others are loaded when first made.
    private void hierarchy() {
        line("interface Face { int apply(int i0, Box b0); default int twice(int i) { return 2 * apply(i, FIXED); } }");
        line("static abstract class Base implements Face {}");
        expressions.isInLeaf = true;
        for (String heading : List.of("First extends Base", "Second extends " + choose.of("Base", "First"),
                                      "Third extends " + choose.of("Base", "Second"), "Stranger implements Face")) {
            String name = heading.split(" ")[0];
            line("static class " + heading + " {");
            line("static final " + (name.equals("Stranger") ? "Face" : "Base") + " ONE = new " + name + "();");
            if (choose.oneIn(4)) line("public int twice(int i) { return i + " + choose.anyInt() + "; }");
            expressions.variables.clear();
            expressions.variables.addAll(List.of("i0", "b0", "j0", "f0", "d0", "a0"));
            line("public " + (choose.oneIn(6) ? "synchronized " : "") + "int apply(int i0, Box b0) {");
            line("long j0 = i0; float f0 = i0; double d0 = i0; int[] a0 = ai;");
            part(() -> code("i0 += #I;", 2));
            line("return i0 ^ " + choose.anyInt() + ";");
            line("}");
            line("}");
        }
        expressions.isInLeaf = false;
        line("static Base pick(int i) { return (i & 3) == 1 && phase >= " + choose.below(3) + " ? Second.ONE"
             + " : (i & 3) == 2 && phase >= " + choose.below(3) + " ? Third.ONE : First.ONE; }");
        line("static Face face(int i) { return (i & 3) == 3 && phase >= " + choose.below(3)
             + " ? Stranger.ONE : pick(i); }");
    }

    private void method(String name, boolean isLast) {
        StringBuilder signature = new StringBuilder().append(choose.of('I', 'I', 'I', 'J', 'F', 'D', 'B', 'A'));
        List<String> parameters = new ArrayList<>(), declarations = new ArrayList<>();
        // Now and then more parameters than there are registers to pass them in.
        for (int count = choose.oneIn(5) ? choose.between(8, 20) : choose.between(1, 4); count > 0; count--) {
            char type = choose.of('I', 'I', 'J', 'F', 'D', 'B', 'A');
            long number = signature.chars().skip(1).filter(c -> c == type).count();
            signature.append(type);
            parameters.add("" + Character.toLowerCase(type) + number);
            declarations.add(SourceExpressions.typeName(type) + " " + parameters.get(parameters.size() - 1));
        }
        String heading = (expressions.hasThis ? choose.of("", "", "private ", "final ") : "static ")
            + (choose.oneIn(8) ? "synchronized " : "") + SourceExpressions.typeName(signature.charAt(0)) + " " + name
            + "(" + String.join(", ", declarations) + ") {";
        if (!isLast && choose.oneIn(2)) {
            tinyMethod(heading, signature.charAt(0), parameters);
        } else {
            open(heading, signature.charAt(0), 700, parameters.toArray(String[] ::new));
            block(3, choose.between(2, 7));
            close();
        }
        expressions.callees.add(new SourceExpressions.Callee(name, signature.toString(), expressions.cost));
    }

    // Small enough to be inlined. It declares only the locals that it mentions.
    private void tinyMethod(String heading, char type, List<String> parameters) {
        int start = text.length();
        open(heading, type, 200, parameters.toArray(String[] ::new));
        int body = text.length();
        if (!choose.oneIn(3)) statement(1);
        part(() -> code("if (#Z) return #" + type + ";", 1));
        code("return #" + type + ";", 1);
        String used = text.substring(body);
        List<String> head = text.substring(start, body).lines().toList();
        text.setLength(start);
        text.append(head.get(0)).append('\n');
        for (String declaration : head.subList(1, head.size())) {
            if (used.contains(declaration.trim().split(" ")[1])) text.append(declaration).append('\n');
        }
        text.append(used);
        line("}");
    }

    private void open(String heading, char type, int costLimit, String... parameters) {
        line(heading);
        result = type;
        expressions.cost = 10;
        expressions.costLimit = costLimit;
        List<String> variables = expressions.variables;
        variables.clear();
        variables.addAll(List.of(parameters));
        String source = variables.contains("i0") ? "i0" : "round";
        List<String> locals = new ArrayList<>(List.of("i0", "i1", "j0", "f0", "d0", "b0", "b1", "a0"));
        if (choose.oneIn(3)) locals.addAll(List.of("i2", "i3", "i4", "i5", "j1", "j2", "f1", "d1", "d2", "a1"));
        for (String name : locals) {
            if (variables.contains(name)) continue;
            String initial = switch (name.charAt(0)) {
                case 'b' -> choose.of("new Box(?)", "new Box(?)", "box(?)", "FIXED");
                case 'a' -> choose.of("row(?)", "ai", "new int[8]");
                default -> choose.of("? * " + choose.anyInt(), "a" + name.charAt(0) + "[? & 7]", "" + choose.anyInt());
            };
            line(SourceExpressions.typeName(Character.toUpperCase(name.charAt(0))) + " " + name + " = "
                 + initial.replace("?", source) + ";");
            variables.add(name);
        }
    }

    private void close() {
        for (String name : List.copyOf(expressions.variables)) {
            // A Box that is handed to mix would escape, unless all of that is inlined.
            String value = name.charAt(0) == 'b' && !choose.oneIn(3) ? name + ".i + " + name + ".j" : name;
            if (!choose.oneIn(4)) part(() -> line("mix(" + value + ");"));
        }
        if (result != 'V') code("return $" + result + ";", 0);
        line("}");
    }

    private void block(int depth, int statements) {
        for (int k = 0; k < statements; k++) statement(depth);
    }
    private void block(int depth) { block(depth, choose.between(1, 3)); }

    private void statement(int depth) {
        part(() -> {
            boolean isSimple = depth == 0 || expressions.cost > expressions.costLimit;
            switch (choose.below(isSimple ? 10 : 19)) {
                case 0, 1, 2, 3, 4, 5 -> code(choose.of(SIMPLE), choose.of(1, 2, 2, 3, 3, 5));
                case 6, 7, 8 -> code(choose.of(choose.oneIn(60) ? DYNAMIC : PATTERNS), 1);
                case 9 -> jump();
                case 10, 11 -> branch(depth - 1);
                case 12, 13, 14 -> loop(depth - 1);
                case 15, 16 -> attempt(depth - 1);
                case 17 -> select(depth - 1);
                default -> {
                    code("synchronized ({$B;$B;#B;new Object();Kit.class}) {", 1);
                    block(depth - 1);
                    line("}");
                }
            }
        });
    }

    private void jump() {
        if (!loops.isEmpty()) {
            code("if (#Z) {break;continue} " + choose.among(loops) + ";", 1);
        } else if (result != 'V') {
            code("if (#Z && #{Z;L}) return #" + result + ";", 1);
        }
    }

    private void branch(int depth) {
        code("if (#{Z;Z;L}) {", 2);
        block(depth);
        if (choose.oneIn(2)) {
            line("} else {");
            block(depth);
        }
        line("}");
    }

    private void loop(int depth) {
        if (expressions.repeats > 8) return;
        int number = names++;
        String counter = "k" + number, label = "loop" + number, array = expressions.expand("{$A;$A;ai}", 0);
        String heading = choose.of(LOOPS);
        code(label + ": " + heading.replace("K", counter).replace("R", array).replace("N", "n" + number) + " {", 1);
        int outerRepeats = expressions.repeats;
        expressions.repeats *= 6;
        loops.add(label);
        boolean isFarOut = heading.contains("K = 0x");
        String index = counter + (!isFarOut ? "{;;;;; + 1; - 1; + phase}" : " {& 7;+ 8 & 7;- 0x7ffffff8 & 7;>>> 29}");
        if (!isFarOut || choose.oneIn(8)) expressions.variables.add(counter);
        if (!choose.oneIn(4))
            part(() -> code(choose.of("$I += ?;", "? += #I;", "mix(?);").replace("?", array + "[" + index + "]"), 1));
        block(depth);
        expressions.variables.remove(counter);
        loops.remove(label);
        expressions.repeats = outerRepeats;
        line("}");
    }

    private void attempt(int depth) {
        line("try {");
        block(depth);
        if (choose.oneIn(2)) part(() -> code("$I = {failIf(#I, 7);#I / (#I & 7);$A[#I & 8];box(#I).get()};", 1));
        block(0, 1);
        boolean hasFinally = choose.oneIn(4);
        for (String type : List.of("Failure", "ArithmeticException", "IndexOutOfBoundsException", "RuntimeException")) {
            if (type.startsWith("Runtime") ? hasFinally : !choose.oneIn(3)) continue;
            String name = "e" + names++;
            line("} catch (" + type + " " + name + ") {");
            if (!choose.oneIn(3)) line("mix(" + name + ");");
            block(0, choose.below(2));
            if (choose.oneIn(6)) part(() -> code("if (#Z) throw " + name + ";", 1));
        }
        if (hasFinally) {
            line("} finally {");
            block(0, 1);
        }
        line("}");
    }

    private void select(int depth) {
        int key = choose.of(0, 0, -2, Integer.MAX_VALUE - 5, Integer.MIN_VALUE), stride = choose.of(1, 1, 1000);
        code("switch (" + (choose.oneIn(4) ? "#I" : "(#I & 3) * " + stride + " + phase + " + key) + ") {", 1);
        for (int count = choose.between(1, 5), k = 0; k <= count; k++) {
            line(k == count ? "default:" : "case " + (key + k * stride) + ":");
            statement(choose.oneIn(3) ? depth : 0);
            if (!choose.oneIn(4)) line("break;");
        }
        line("}");
    }

    private void code(String template, int depth) { line(expressions.expand(template, depth)); }
}
