import java.util.ArrayList;
import java.util.List;

/**
 * A random program with several threads, on KitTeam. In its templates, #I and #J stand for an int and a long that
 * depend on nothing shared, #N for a Node, #K for a number that is used nowhere else, and #L for a late class.
 */
final class ThreadedProgram extends SourceWriter {
    private static final String[] INTS = {"i0", "i1", "round", "(int) j0", "(#I {+;-;*;^} #I)", "#N.weight()"};
    private static final String[] LONGS = {"j0", "(long) #I", "(#J {+;*;^} #J)", "(j0 >>> #I)", "n0.value"};
    private static final String[] NODES = {"n0", "new Node(#J)", "node(round, #I)"};

    private static final String[] PRIVATE = {"{i0;i1} {=;+=;^=} #I;",
                                             "j0 {+=;^=} #J;",
                                             "n0 = #N;",
                                             "me.mix(#{I;J});",
                                             "me.mix(new {long;byte;Object}[#I & {15;1023;8191}].length);",
                                             "if ((#I & 15) == 0) Thread.yield();",
                                             "synchronized ({n0;new Object()}) { i1 += #I; }"};
    private static final String[] SHARED = {
        "TOTAL.{addAndGet;getAndAdd}(#J);",
        "{ long amount = #J, seen; do seen = TOTAL.get(); while (!TOTAL.compareAndSet(seen, seen + amount)); }",
        "push(new Node(#J));", "BYTES.getAndAdd(bytes, #I & 3, (byte) #I);",
        "LONGS.getAndBitwiseXor(longs, #I & 3, #J);", "neighbours[me.number] += #I;", "me.shown = #N;",
        "{ Node seen = me.{next;previous}.shown; check(seen.value == ~seen.complement); }",
        "{ long[] pair = new long[2]; pair[0] = #J; pair[1] = -pair[0]; me.published = pair; }",
        "{ long[] pair = me.{next;previous}.published{;.clone()}; check(pair[0] == -pair[1]); }",
        // Hashing and locking change the same word.
        "{ Object seen = me.next.shown; int hash = seen.hashCode(); i1 += #I; check(hash == seen.hashCode()); }",
        "{ Object seen = accounts[#I & 3]; int hash = seen.hashCode(); i1++; check(hash == seen.hashCode()); }",
        "agree(#K << 12 | round, Integer.toString(round).intern());"};
    // These reach code that is hot by then, in all threads at about the same time.
    private static final String[] LATE = {
        "try { i1 += #L.{count;get();ONE.weight()}; } catch (LinkageError e) { failed(e); }",
        "try { n0 = new #L(#J); } catch (LinkageError e) { failed(e); }",
        "try { agree(#K << 12, #L.ONE); } catch (LinkageError e) { failed(e); }",
        "agree(#K << 12, {\"literal #K\";#L.class;#L[][].class;(Runnable) Thread::yield});",
        "{ long kept = #J; java.util.function.LongSupplier supplier = () -> kept; j0 += supplier.getAsLong(); }",
        "me.mix((#I + \"/\" + #J).hashCode());"};
    private static final String[] RARE = {"overflow({n0;new Object()}, new Node(#J));", "System.gc();",
                                          "j0 += inNewThread(#J);"};
    private static final String[] TOGETHER = {"meet();", "j0 += takeTurn(me, #J, {0;0;1});",
                                              "j0 += passByMonitor(me, #J);",
                                              "j0 += passByVolatile(me, #J, {true;true;false});"};

    private enum Guard { MONITOR, LOCK, FLAG }

    private final Guard[] guards = new Guard[4];
    /** The accounts that the code being written holds. They are taken in rising order, so nothing can deadlock. */
    private final List<Integer> held = new ArrayList<>();
    private int rounds, lateClasses, methods, numbers;

    ThreadedProgram(Choices choose) { super(choose); }

    @Override
    String write(String className) {
        for (int k = 0; k < guards.length; k++) guards[k] = choose.oneIn(2) ? Guard.MONITOR : choose.of(Guard.values());
        rounds = choose.warmUpRounds() / 2;
        line("public class " + className + " extends KitTeam {");
        line("public " + className + "() { super(" + choose.between(2, 5) + ", " + rounds + "); }");
        for (int count = choose.between(2, 5); lateClasses < count; lateClasses++) lateClass();
        line("static final class Heavy extends Node {");
        line("Heavy(long value) { super(value); }");
        line("int weight() { return (int) complement; }");
        line("static Node make(long value) { return new Heavy(value); }");
        line("}");
        line("static Node node(int round, int i) { return round > " + choose.below(rounds)
             + " && (i & 3) == 0 ? Heavy.make(i) : new Node(i); }");
        for (int count = choose.between(1, 4); methods < count; methods++) {
            open("long m" + methods);
            block(3, choose.between(2, 5));
            line("return i0 + i1 + j0 + n0.weight();");
            line("}");
        }
        open("void work");
        for (int count = choose.between(3, 7); count > 0; count--) part(this::step);
        line("me.mix(i0 + i1 + j0 + n0.weight());");
        line("}");
        line("}");
        return text.toString();
    }

    // It is initialised once, slowly, and after classes with lower numbers only. One thread sees why it fails, if it
    // does.
    private void lateClass() {
        String name = "Late" + lateClasses;
        String earlier = lateClasses == 0 ? "Node" : "Late" + choose.below(lateClasses);
        line("static class " + name + " extends " + choose.of("Node", earlier) + " {");
        line("static int count;");
        line("static final Node ONE = new " + name + "(" + choose.anyInt() + ");");
        line("static {");
        line("TOTAL.addAndGet(" + choose.anyInt() + ");");
        line("for (int k = 0; k < " + choose.of(1, 30, 300) + "; k++) count += get() + new Node(k).weight();");
        line(
            choose.of("Thread.yield();", "java.util.concurrent.locks.LockSupport.parkNanos(200_000);", "System.gc();"));
        line("count++;");
        if (choose.oneIn(5)) line("if (count != 0) throw new Failure();");
        line("}");
        line(name + "(long value) { super(value); }");
        line("static int get() { return count; }");
        line("int weight() { return count + " + choose.anyInt() + "; }");
        line("}");
    }

    private void open(String heading) {
        line(heading + "(Member me, int round, int i0, long j0) throws InterruptedException {");
        line("int i1 = " + choose.anyInt() + ";");
        line("Node n0 = new Node(j0);");
    }

    // Only here do all threads come by equally often.
    private void step() {
        switch (choose.below(8)) {
            case 0, 1 -> code("if ({true;(round & 3) == 1}) " + choose.of(TOGETHER));
            case 2 -> code("if ((round & 15) == 3) passInterrupt(me, round % 3);");
            case 3 -> {
                int first = choose.below(rounds);
                line("if (round == " + first + ") meet();");
                line("if (round >= " + first + ") {");
                for (int count = choose.between(1, 4); count > 0; count--) part(() -> code(choose.of(LATE)));
                line("}");
            }
            default -> {
                line("try {");
                code("j0 += m" + choose.below(methods) + "(me, round, #I, #J);");
                block(2, choose.below(3));
                line("} catch (Failure e) { i1++; }");
                line("for (Account account : accounts) check(!Thread.holdsLock(account));");
            }
        }
    }

    private void block(int depth, int statements) {
        for (int k = 0; k < statements; k++) part(() -> statement(depth));
    }

    private void statement(int depth) {
        switch (choose.below(depth == 0 ? 10 : 17)) {
            case 0, 1, 2 -> code(choose.of(PRIVATE));
            case 3, 4, 5, 6 -> code(choose.of(SHARED));
            case 7 -> code("if ((#I & {7;31}) == 1) throw new Failure();");
            case 8 -> code("if (round == " + choose.below(rounds) + " && me.rareOnes-- > 0) " + choose.of(RARE));
            case 9 -> code("if (round >= " + choose.below(rounds) + ") " + choose.of(LATE));
            case 10 -> nest("if ((#I & 3) {==;!=} 0) {", depth, "}");
            case 11 -> nest("for (int k#K = #I & {3;7}; k#K > 0; k#K--) {", depth, "}");
            case 12 -> nest("try {", depth, "} catch (Failure e#K) { i0 += #I; }");
            default -> guarded(depth);
        }
    }

    private void nest(String opening, int depth, String closing) {
        code(opening);
        block(depth - 1, choose.between(1, 3));
        code(closing);
    }

    private void guarded(int depth) {
        int highest = held.stream().max(Integer::compare).orElse(0);
        int number =
            !held.isEmpty() && choose.oneIn(3) ? choose.among(held) : choose.between(highest, guards.length - 1);
        Guard guard = guards[number];
        if (guard == Guard.FLAG && held.contains(number)) return;
        String account = "accounts[" + number + "]";
        if (guard == Guard.MONITOR && choose.oneIn(4)) {
            code(account + ".book(#J);");
            return;
        }
        line(switch (guard) {
            case MONITOR -> "synchronized (" + account + ") {";
            case LOCK -> account + ".lock.lock(); try {";
            case FLAG -> "while (" + account + ".flag.getAndSet(1) != 0) Thread.yield(); try {";
        });
        held.add(number);
        part(() -> change(account));
        block(depth - 1, choose.below(3));
        // Waiting lets go of this monitor alone, and takes it again while all else is held.
        boolean mayWait = guard == Guard.MONITOR && number >= highest;
        if (mayWait && choose.oneIn(4)) code("if ((round & 31) == 9) " + account + ".{wait(0, 1);notifyAll()};");
        part(() -> change(account));
        held.remove(held.size() - 1);
        line(switch (guard) {
            case MONITOR -> "}";
            case LOCK -> "} finally { " + account + ".lock.unlock(); }";
            case FLAG -> "} finally { " + account + ".flag.set(0); }";
        });
    }

    // The account is out of balance for a moment, in which the thread may well lose its processor.
    private void change(String account) {
        code("{ Account a = " + account + "; long amount = #J; check(a.credit == -a.debit); a.credit += amount;");
        code(choose.of(choose.of(PRIVATE), "{ Node n = new Node(#J); n.next = a.history; a.history = n; }"));
        line("a.debit -= amount; }");
    }

    private void code(String template) { line(expand(template.replace("#K", "" + numbers++), 2)); }

    private String expand(String template, int depth) {
        String[] pieces = choose.alternatives(template).split("#");
        StringBuilder expanded = new StringBuilder(pieces[0]);
        for (int k = 1; k < pieces.length; k++) {
            char type = pieces[k].charAt(0);
            String[] options = type == 'I' ? INTS : type == 'J' ? LONGS : NODES;
            expanded.append(type == 'L' ? "Late" + choose.below(lateClasses)
                                        : expand(depth == 0 ? options[0] : choose.of(options), depth - 1));
            expanded.append(pieces[k].substring(1));
        }
        return expanded.toString();
    }
}
