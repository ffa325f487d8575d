/** Writes a random program as indented Java source. */
abstract class SourceWriter {
    final Choices choose;
    final StringBuilder text = new StringBuilder();
    private int indentation;

    SourceWriter(Choices choose) { this.choose = choose; }

    abstract String write(String className);

    /** Writes something that a reduction may leave out. */
    void part(Runnable write) {
        int start = text.length();
        if (!choose.nestingPart(write)) text.setLength(start);
    }

    void line(String line) {
        if (line.startsWith("}")) indentation--;
        text.append("    ".repeat(indentation)).append(line).append('\n');
        if (line.endsWith("{")) indentation++;
    }
}
