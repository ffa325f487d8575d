import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The templates of which probes are made, read from the files in grammar/. A file that has a rule of its own name is a
 * family of statements.
 *
 * <pre>
 * [int long]    begins the templates of these rules; in them, T is the rule's name
 * 3* text       a template that is three times as likely; an indented line continues the one before
 * #rule         one of the rule's templates, or one of `ruleLeaf` when the expression is deep enough
 * $kind         a variable of that kind: a parameter, which Inputs draws, or a local
 * &#64;kind=text    makes `text` such a variable, until the end of this template
 * %int          a constant: also %long, %float, %double, and %small for -2 to 16
 * #rule:a       the same text wherever this template repeats it; also $kind:a and %int:a
 * name_         a name that is new each time the template is used
 * {a;b;c}       one of these, if there is no space after the brace
 * h &lt;- value;   adds to the method's result
 * </pre>
 */
final class Grammar {
    final Map<String, List<String>> rules = new HashMap<>();
    final List<String> families = new ArrayList<>();

    Grammar(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.sorted().toList()) {
                String text = Files.readString(file), name = file.getFileName().toString().replace(".txt", "");
                read(text);
                if (text.contains("\n[" + name + "]\n")) families.add(name);
            }
        }
    }

    private void read(String text) {
        String[] names = {};
        for (String line : text.replaceAll("\n +", " ").split("\n")) {
            if (line.isEmpty() || line.startsWith("//")) continue;
            if (line.startsWith("[")) {
                names = line.substring(1, line.length() - 1).split(" ");
                continue;
            }
            int star = line.matches("\\d+\\*( .*)?") ? line.indexOf('*') : -1;
            int weight = star < 0 ? 1 : Integer.parseInt(line.substring(0, star));
            for (String name : names) {
                String template =
                    line.substring(star + 1).trim().replaceAll("\\bT\\b", name).replace("h <- ", "h = h * 31 + ");
                for (int k = 0; k < weight; k++) rules.computeIfAbsent(name, key -> new ArrayList<>()).add(template);
            }
        }
    }
}
