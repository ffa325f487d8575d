import java.util.function.IntUnaryOperator;

/** The method that is translated and compiled: a stack calculator. With zero it returns at once. */
public class Subject implements IntUnaryOperator {
    private final int[] stack = new int[16];
    private int depth;

    public int applyAsInt(int program) {
        if (program == 0) return 0;
        depth = 2;
        stack[0] = program;
        stack[1] = 7;
        for (int rest = program * 0x9e3779b9; rest != 0; rest >>>= 3) {
            int top = stack[depth - 1];
            switch (rest & 7) {
                case 0, 1 -> {
                    if (depth < stack.length) stack[depth++] = rest & 0xff;
                }
                case 2 -> {
                    if (depth > 1) stack[--depth - 1] += top;
                }
                case 3 -> {
                    if (depth > 1) stack[--depth - 1] *= top;
                }
                case 4 -> stack[depth - 1] = top > 0 ? stack[0] / top : -top;
                case 5 -> {
                    for (int i = depth - 1; i > 0; i--) stack[i] = stack[i - 1];
                    stack[0] = top;
                }
                default -> stack[depth - 1] = (int) ((long) top * top >>> 16);
            }
        }
        return stack[depth - 1];
    }
}
