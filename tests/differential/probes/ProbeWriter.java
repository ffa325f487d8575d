import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes a probe: one short method, and up to two that it calls. Most of its statements are of one family and share a
 * few variables, which makes it likely that one statement bears on the next.
 */
final class ProbeWriter extends SourceWriter {
    private static final Pattern PLACEHOLDER =
        Pattern.compile("([#$%])([a-zA-Z]+)(:[a-z]\\b)?|@([a-z]+)=(\\S+) ?|(?<=[a-zA-Z])_\\b");
    private static final int MOST_METHODS = 3;
    private static final int DEEPEST_STATEMENT = 2;
    private static final int MOST_STATEMENTS = 9;

    private record Variable(String kind, String name) {}

    private static final class Method {
        String name;
        String modifiers;
        String body;
        /** Whether the driver calls it too, and so gives it a profile that its caller would not. */
        boolean isDriven;
        final Set<Variable> parameters = new LinkedHashSet<>();
        final List<Variable> locals = new ArrayList<>();
    }

    private final Grammar grammar;
    private final long seed;
    private final String family;
    private final int parametersPerKind;
    private final List<Method> methods = new ArrayList<>();
    private final Set<Long> landmarks = new LinkedHashSet<>(List.of(0L));
    private Method method;
    private int names, statements, nesting;

    ProbeWriter(Choices choose, Grammar grammar, long seed) {
        super(choose);
        this.grammar = grammar;
        this.seed = seed;
        family = choose.among(grammar.families);
        parametersPerKind = choose.of(1, 1, 2, 2, 2, 3, 6);
    }

    @Override
    String write(String className) {
        newMethod("probe", "probe");
        line("// " + family);
        line("final class " + className + " extends Driver {");
        List<String> cases = new ArrayList<>();
        for (Method next : methods) {
            // A reduction may have left out the call.
            if (next != methods.get(0) && text.indexOf(next.name + "(") < 0) continue;
            List<String> declarations = new ArrayList<>(), draws = new ArrayList<>();
            for (Variable parameter : next.parameters) {
                declarations.add(typeOf(parameter.kind) + " " + parameter.name);
                draws.add("draw" + Character.toUpperCase(parameter.kind.charAt(0)) + parameter.kind.substring(1)
                          + "()");
            }
            line(next.modifiers + "long " + next.name + "(" + String.join(", ", declarations) + ") throws Throwable {");
            lines(next.body);
            line("}");
            String call = next.name + "(" + String.join(", ", draws) + ")";
            if (next.isDriven) cases.add("if (method == " + methods.indexOf(next) + ") return " + call + ";");
        }
        line("long enter(int method) throws Throwable {");
        cases.forEach(this::line);
        line("return 0;");
        line("}");
        StringBuilder constants = new StringBuilder();
        for (long landmark : landmarks) constants.append(", ").append(landmark).append('L');
        line(className + "() { super(" + seed + "L, " + methods.size() + constants + "); }");
        line("}");
        return text.toString();
    }

    private String typeOf(String kind) { return templatesOf(kind + "Type").get(0); }

    private List<String> templatesOf(String rule) {
        List<String> templates = grammar.rules.get(rule);
        if (templates == null) throw new IllegalArgumentException("The grammar has no rule " + rule);
        return templates;
    }

    /** A statement on each line, so that a stack trace tells which one threw. */
    private void lines(String code) {
        int start = 0, parentheses = 0;
        for (int at = 0; at < code.length(); at++) {
            char c = code.charAt(at);
            parentheses += c == '(' ? 1 : c == ')' ? -1 : 0;
            if (parentheses > 0 || (c != ';' && c != '{' && c != '}')) continue;
            line(code.substring(start, at + 1).trim());
            start = at + 1;
        }
    }

    private Method newMethod(String name, String rule) {
        Method caller = method, made = method = new Method();
        made.name = name + methods.size();
        made.modifiers = choose.oneIn(12) ? "static synchronized " : "static ";
        made.isDriven = caller == null || choose.oneIn(2);
        methods.add(made);
        StringBuilder body = new StringBuilder("long h = 0; " + expand("#" + rule, 0));
        // Whatever is still read at the end must be right in every frame state before it.
        for (Variable parameter : List.copyOf(made.parameters)) {
            if (!grammar.rules.containsKey(parameter.kind + "Result") || choose.oneIn(3)) continue;
            String value = choose.among(templatesOf(parameter.kind + "Result")).replace("?", parameter.name);
            if (choose.nestingPart(() -> {})) body.append(" h = h * 31 + ").append(value).append(";");
        }
        made.body = body + " return h;";
        method = caller;
        return made;
    }

    /** differential.py has the VM inline a method, or not, by its name. */
    private String call() {
        if (methods.size() == MOST_METHODS) return expand("#int", 1);
        int outerNesting = nesting;
        nesting = Math.max(nesting - 1, 0);
        Method callee = newMethod(choose.oneIn(4) ? "called" : "inlined", "callee");
        nesting = outerNesting;
        List<String> arguments = new ArrayList<>();
        for (Variable parameter : callee.parameters) {
            String rule = parameter.kind + "Argument";
            arguments.add(expand(grammar.rules.containsKey(rule) ? "#" + rule : "$" + parameter.kind, 1));
        }
        return callee.name + "(" + String.join(", ", arguments) + ")";
    }

    private String statement() {
        boolean isSimple = nesting >= DEEPEST_STATEMENT || ++statements > MOST_STATEMENTS;
        boolean isOfFamily = statements == 1 || choose.below(8) < (nesting == 0 ? 5 : 3);
        String rule = isSimple ? "simple"
            : isOfFamily       ? family
            : choose.oneIn(2)  ? "simple"
                               : choose.among(grammar.families);
        nesting++;
        String code = optional(rule);
        nesting--;
        return code;
    }

    /** Something that a reduction may leave out. */
    private String optional(String rule) {
        StringBuilder code = new StringBuilder();
        return choose.nestingPart(() -> code.append(expand(choose.among(templatesOf(rule)), 0))) ? code.toString() : "";
    }

    private String expand(String template, int depth) {
        int number = ++names, outerLocals = method.locals.size();
        Map<String, String> repeated = new HashMap<>();
        StringBuilder code = new StringBuilder();
        String plain = choose.alternatives(template);
        int end = 0;
        for (Matcher found = PLACEHOLDER.matcher(plain); found.find(); end = found.end()) {
            code.append(plain, end, found.start());
            if (found.group(4) != null) {
                method.locals.add(new Variable(found.group(4), found.group(5).replace("_", "_" + number)));
            } else if (found.group(1) == null) {
                code.append('_').append(number);
            } else {
                String value = repeated.get(found.group());
                if (value == null) value = fill(found.group(1).charAt(0), found.group(2), depth);
                if (found.group(3) != null) repeated.put(found.group(), value);
                code.append(value);
            }
        }
        method.locals.subList(outerLocals, method.locals.size()).clear();
        return code.append(plain, end, plain.length()).toString();
    }

    private String fill(char sign, String name, int depth) {
        if (sign == '$') return variable(name);
        if (sign == '%') return constant(name);
        if (name.equals("statement")) return statement();
        if (name.equals("call")) return call();
        if (name.equals("gap")) return optional(name);
        List<String> leaves = grammar.rules.get(name + "Leaf");
        if (leaves == null) return expand(choose.among(templatesOf(name)), depth);
        boolean isLeaf = choose.below(8) < 1 + 3 * depth + nesting;
        return expand(choose.among(isLeaf ? leaves : templatesOf(name)), depth + 1);
    }

    private String variable(String kind) {
        List<Variable> locals = method.locals.stream().filter(local -> local.kind.equals(kind)).toList();
        if (!locals.isEmpty() && (kind.equals("counter") || !choose.oneIn(5))) return choose.among(locals).name;
        Variable parameter = new Variable(kind, kind + choose.below(kind.equals("surprise") ? 1 : parametersPerKind));
        method.parameters.add(parameter);
        return parameter.name;
    }

    private String constant(String type) {
        if (type.equals("float") || type.equals("double")) return choose.realLiteral(type.equals("float"));
        long value = switch (type) {
            case "small" -> choose.between(-2, 16);
            case "int" -> choose.anyInt();
            case "long" -> choose.anyLong();
            default -> throw new IllegalArgumentException("The grammar has no constant " + type);
        };
        landmarks.add(value);
        return "(" + value + (type.equals("long") ? "L)" : ")");
    }
}
