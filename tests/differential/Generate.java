import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;

/**
 * Generate FOLDER GRAMMAR: writes programs into the folder. Each line of input is a class name, a seed and the parts to
 * omit. Each line of output is a name and the parts it has. A name that begins with "Probe" gets a probe. Other names
 * get bytecode for odd seeds and Java source for even ones, with several threads for multiples of six.
 */
public class Generate {
    // javac works in portions, to bound its memory. The probes of a portion share a file.
    private static final int PROGRAMS_AT_ONCE = 100, PROBES_AT_ONCE = 500;

    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        Grammar grammar = new Grammar(Path.of(arguments[1]));
        List<String> sources = new ArrayList<>(), probes = new ArrayList<>();
        StringBuilder answer = new StringBuilder();
        for (String line : new String(System.in.readAllBytes()).lines().toList()) {
            String[] words = line.split(" ");
            String name = words[0];
            long seed = Long.parseLong(words[1]);
            var choose =
                new Choices(seed, Arrays.stream(words).skip(2).map(Integer::valueOf).collect(Collectors.toSet()));
            if (name.startsWith("Probe")) {
                probes.add(new ProbeWriter(choose, grammar, seed).write(name));
            } else if (seed % 2 == 0) {
                SourceWriter program = seed % 6 == 0 ? new ThreadedProgram(choose) : new SourceProgram(choose);
                sources.add(Files.writeString(folder.resolve(name + ".java"), program.write(name)).toString());
            } else {
                Files.write(folder.resolve(name + ".class"), BytecodeProgram.write(choose, name));
            }
            answer.append(name);
            for (int part : choose.kept) answer.append(' ').append(part);
            answer.append('\n');
        }
        for (int start = 0; start < sources.size(); start += PROGRAMS_AT_ONCE) {
            compile(folder, portion(sources, start, PROGRAMS_AT_ONCE));
        }
        for (int start = 0; start < probes.size(); start += PROBES_AT_ONCE) {
            String text = "import java.lang.invoke.*;\n\n" + String.join("\n", portion(probes, start, PROBES_AT_ONCE));
            compile(folder, List.of(Files.writeString(folder.resolve("Probes" + start + ".java"), text).toString()));
        }
        System.out.print(answer);
    }

    private static List<String> portion(List<String> all, int start, int size) {
        return all.subList(start, Math.min(start + size, all.size()));
    }

    private static void compile(Path folder, List<String> files) {
        List<String> options =
            new ArrayList<>(List.of("-nowarn", "-XDsuppressNotes", "-proc:none", "-d", folder.toString()));
        options.addAll(files);
        int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, options.toArray(String[] ::new));
        if (status != 0) System.exit(status);
    }
}
