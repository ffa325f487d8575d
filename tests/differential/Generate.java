import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;

/**
 * Writes programs into the folder that its argument names: bytecode for odd seeds and Java source for even ones, with
 * several threads for multiples of six. Each line of input is a class name, a seed and the parts to omit. Each line of
 * output is a name and the parts it has.
 */
public class Generate {
    public static void main(String[] arguments) throws IOException {
        Path folder = Path.of(arguments[0]);
        List<String> sources = new ArrayList<>();
        for (String line : new String(System.in.readAllBytes()).lines().toList()) {
            String[] words = line.split(" ");
            String name = words[0];
            long seed = Long.parseLong(words[1]);
            var choose =
                new Choices(seed, Arrays.stream(words).skip(2).map(Integer::valueOf).collect(Collectors.toSet()));
            if (seed % 2 == 0) {
                SourceWriter program = seed % 6 == 0 ? new ThreadedProgram(choose) : new SourceProgram(choose);
                sources.add(Files.writeString(folder.resolve(name + ".java"), program.write(name)).toString());
            } else {
                Files.write(folder.resolve(name + ".class"), BytecodeProgram.write(choose, name));
            }
            System.out.println(name + choose.kept.stream().map(part -> " " + part).collect(Collectors.joining()));
        }
        // In portions, to bound javac's memory.
        for (int start = 0; start < sources.size(); start += 100) {
            List<String> options = new ArrayList<>(List.of("-nowarn", "-proc:none", "-d", folder.toString()));
            options.addAll(sources.subList(start, Math.min(start + 100, sources.size())));
            int status = ToolProvider.getSystemJavaCompiler().run(null, null, null, options.toArray(String[] ::new));
            if (status != 0) System.exit(status);
        }
    }
}
