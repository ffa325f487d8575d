import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Random straight-line bytecode. It follows the types on the operand stack and in the locals, and each step works on
 * whatever the last ones left there. A type is a letter: I, J, F, D, B for a Box, or A for an int[].
 */
final class BytecodeSteps {
    static final String KIT = "Kit", BOX = "Kit$Box", TYPES = "IIIJJFDBA";
    static final char NOTHING = '.';

    record Local(char type, int slot) {}

    private final Choices choose;
    private final MethodVisitor code;
    /** Locals that keep one type throughout the method. There is one of each type, at least. */
    final List<Local> stable = new ArrayList<>();
    /** The types in the slots that are used for one thing after another. A long or double takes the next one too. */
    char[] scratch;
    int firstScratch;
    String stack = "";

    BytecodeSteps(Choices choose, MethodVisitor code) {
        this.choose = choose;
        this.code = code;
    }

    static String descriptor(char type) { return type == 'B' ? "L" + BOX + ";" : type == 'A' ? "[I" : "" + type; }
    static int opcode(char type, int forInt) { return Type.getType(descriptor(type)).getOpcode(forInt); }
    static int words(char type) { return type == 'J' || type == 'D' ? 2 : 1; }
    char anyType() { return TYPES.charAt(choose.below(TYPES.length())); }
    char top() { return stack.charAt(stack.length() - 1); }

    void effect(int taken, String left) { stack = stack.substring(0, stack.length() - taken) + left; }

    void plain(int opcode, int taken, String left) {
        code.visitInsn(opcode);
        effect(taken, left);
    }

    void constant(int value) {
        if (value >= -1 && value <= 5 && !choose.oneIn(8)) {
            code.visitInsn(ICONST_0 + value);
        } else if (value == (short) value) {
            code.visitIntInsn(value == (byte) value ? BIPUSH : SIPUSH, value);
        } else {
            code.visitLdcInsn(value);
        }
        stack += 'I';
    }

    void load(Local local) {
        code.visitVarInsn(opcode(local.type, ILOAD), local.slot);
        stack += local.type;
    }

    void store(Local local) {
        code.visitVarInsn(opcode(local.type, ISTORE), local.slot);
        effect(1, "");
    }

    Local local(char type) {
        List<Local> fitting = new ArrayList<>(stable.stream().filter(local -> local.type == type).toList());
        for (int k = 0; k < scratch.length; k++) {
            if (scratch[k] == type) fitting.add(new Local(type, firstScratch + k));
        }
        return choose.among(fitting);
    }

    void storeScratch(int index) {
        char type = top();
        if (index > 0 && words(scratch[index - 1]) == 2) scratch[index - 1] = NOTHING;
        Arrays.fill(scratch, index, index + words(type), NOTHING);
        scratch[index] = type;
        store(new Local(type, firstScratch + index));
    }

    void push(char type) {
        if (choose.oneIn(3)) {
            fresh(type);
        } else {
            load(local(type));
        }
    }

    /** A value that comes from no local. */
    void fresh(char type) {
        if (type == 'B' || type == 'A') {
            code.visitFieldInsn(GETSTATIC, KIT, type == 'B' ? "FIXED" : "ai", descriptor(type));
        } else if (choose.oneIn(4)) {
            code.visitFieldInsn(GETSTATIC, KIT, "s" + Character.toLowerCase(type), "" + type);
        } else if (type == 'I') {
            constant(choose.anyInt());
            return;
        } else if (choose.oneIn(4)) {
            code.visitInsn((type == 'J' ? LCONST_0 : type == 'F' ? FCONST_0 : DCONST_0) + choose.below(2));
        } else if (type == 'J') {
            code.visitLdcInsn(choose.anyLong());
        } else {
            code.visitLdcInsn(type == 'F' ? (Object) (float) choose.anyDouble() : (Object) choose.anyDouble());
        }
        stack += type;
    }

    /** Makes the stack end in these types, using what is there if it fits. */
    void need(String types) {
        int present = types.length();
        while (!stack.endsWith(types.substring(0, present))) present--;
        for (char type : types.substring(present).toCharArray()) push(type);
    }

    void callKit(String name, String parameters, String result) {
        StringBuilder descriptor = new StringBuilder("(");
        for (char type : parameters.toCharArray()) descriptor.append(descriptor(type));
        descriptor.append(')').append(result.isEmpty() ? "V" : descriptor(result.charAt(0)));
        code.visitMethodInsn(INVOKESTATIC, KIT, name, descriptor.toString(), false);
        effect(parameters.length(), result);
    }

    void consume() {
        switch (choose.below(8)) {
            case 0 -> plain(words(top()) == 2 ? POP2 : POP, 1, "");
            case 1, 2, 3 -> callKit("mix", "" + top(), "");
            case 4 -> storeScratch(choose.below(scratch.length - 1));
            default -> store(local(top()));
        }
    }

    /** Brings the stack to exactly this shape. */
    void reshape(String shape) {
        while (!shape.startsWith(stack)) consume();
        for (char type : shape.substring(stack.length()).toCharArray()) push(type);
    }

    void step() {
        if (stack.length() > 7) consume();
        switch (choose.below(12)) {
            case 0, 1 -> field();
            case 2, 3 -> array();
            case 4 -> object();
            case 5 -> division();
            default -> harmlessStep();
        }
    }

    /** One that cannot throw. */
    void harmlessStep() {
        if (stack.isEmpty()) push(anyType());
        switch (choose.below(12)) {
            case 0, 1 -> push(anyType());
            case 2, 3, 4 -> shuffle();
            case 5, 6, 7 -> arithmetic();
            case 8 -> conversion();
            case 9 -> consume();
            case 10 -> {
                // The old value is still on the stack when its local changes.
                Local local = local(anyType());
                load(local);
                push(local.type);
                if (choose.oneIn(2)) arithmetic();
                store(local);
            }
            default -> {
                Local local = local('I');
                if (choose.oneIn(2)) load(local);
                code.visitIincInsn(local.slot, choose.of(1, -1, 127, -128, 128, 32767, -32768));
            }
        }
    }

    // How many values make up so many words, beneath the `above` topmost values; -1 if that would split one.
    private int valuesIn(int words, int above) {
        int values = 0;
        while (words > 0 && above + values < stack.length())
            words -= words(stack.charAt(stack.length() - ++values - above));
        return words == 0 ? values : -1;
    }

    private void shuffle() {
        for (int attempt = 0; attempt < 4; attempt++) {
            int opcode = choose.between(POP2, SWAP);
            int moved = valuesIn(opcode == POP2 || opcode >= DUP2 && opcode != SWAP ? 2 : 1, 0);
            if (moved < 0) continue;
            int passed = valuesIn(opcode == SWAP ? 1 : opcode == POP2 ? 0 : (opcode - DUP) % 3, moved);
            if (passed < 0) continue;
            String upper = stack.substring(stack.length() - moved);
            String lower = stack.substring(stack.length() - moved - passed, stack.length() - moved);
            plain(opcode, moved + passed, opcode == POP2 ? "" : opcode == SWAP ? upper + lower : upper + lower + upper);
            return;
        }
    }

    // Leaves a value of the type that was on top, if that is a number.
    private void arithmetic() {
        char type = top();
        if (type == 'B' || type == 'A') return;
        boolean isInteger = type == 'I' || type == 'J';
        if (choose.oneIn(8)) {
            plain(opcode(type, INEG), 0, "");
        } else if (isInteger && choose.oneIn(4)) {
            push('I');
            plain(opcode(type, choose.of(ISHL, ISHR, IUSHR)), 1, "");
        } else {
            push(type);
            if (words(type) == 1 && choose.oneIn(4)) code.visitInsn(SWAP);
            int operation =
                isInteger ? choose.of(IADD, ISUB, IMUL, IAND, IOR, IXOR) : choose.of(IADD, ISUB, IMUL, IDIV);
            plain(opcode(type, operation), 1, "");
        }
    }

    private void conversion() {
        int from = "IJFD".indexOf(top()), to = choose.below(3);
        if (from < 0) return;
        if (from == 0 && choose.oneIn(2)) {
            plain(I2B + to, 0, "");
        } else if (from > 0 && choose.oneIn(3)) {
            need("" + top() + top());
            plain(from == 1 ? LCMP : (from == 2 ? FCMPL : DCMPL) + choose.below(2), 2, "I");
        } else if (stack.endsWith("II") || stack.endsWith("JJ")) {
            plain(opcode(top(), choose.of(IADD, ISUB, IXOR, IMUL)), 1, "");
        } else {
            plain(I2L + 3 * from + to, 1,
                  ""
                      + "IJFD".charAt(to < from ? to : to + 1));
        }
    }

    private void division() {
        char type = choose.of('I', 'I', 'J', 'J', 'F', 'D');
        need("" + type + type);
        if ((type == 'I' || type == 'J') && !choose.oneIn(6)) {
            code.visitInsn(type == 'I' ? ICONST_1 : LCONST_1);
            code.visitInsn(opcode(type, IOR));
        }
        plain(opcode(type, choose.of(IDIV, IREM)), 1, "");
    }

    // Narrow fields and elements are given ints that do not fit, which javac would have cut first.
    private void field() {
        char kind = "IIJFDBSCZ".charAt(choose.below(9)), type = "JFD".indexOf(kind) >= 0 ? kind : 'I';
        String name = "" + Character.toLowerCase(kind);
        int opcode = choose.between(GETSTATIC, PUTFIELD);
        boolean isStatic = opcode < GETFIELD, isStore = opcode == PUTSTATIC || opcode == PUTFIELD;
        String operands = (isStatic ? "" : "B") + (isStore ? type : "");
        need(operands);
        code.visitFieldInsn(opcode, isStatic ? KIT : BOX, isStatic ? "s" + name : name, "" + kind);
        effect(operands.length(), isStore ? "" : "" + type);
    }

    private void array() {
        char kind = "IIIIJFDBSCZ".charAt(choose.below(11)), type = "JFD".indexOf(kind) >= 0 ? kind : 'I';
        need("I");
        if (!choose.oneIn(30)) {
            constant(choose.oneIn(12) ? 9 : 7);
            plain(IAND, 1, "");
        }
        if (kind == 'I') {
            push('A');
        } else {
            code.visitFieldInsn(GETSTATIC, KIT, "a" + Character.toLowerCase(kind), "[" + kind);
            stack += 'A';
        }
        plain(SWAP, 2, "AI");
        Type element = Type.getType("" + kind);
        if (choose.oneIn(2)) {
            plain(element.getOpcode(IALOAD), 2, "" + type);
        } else {
            push(type);
            plain(element.getOpcode(IASTORE), 3, "");
        }
    }

    private void object() {
        switch (choose.below(10)) {
            case 0, 1 -> construct();
            case 2 -> {
                need("I");
                if (choose.oneIn(2)) {
                    callKit("box", "I", "B");
                } else {
                    callKit("row", "I", "A");
                }
            }
            case 3 -> {
                need("B");
                code.visitMethodInsn(INVOKEVIRTUAL, BOX, "get", "()I", false);
                effect(1, "I");
            }
            case 4 -> {
                need("A");
                plain(ARRAYLENGTH, 1, "I");
            }
            case 5 -> {
                need(choose.of("A", "B"));
                code.visitTypeInsn(INSTANCEOF, choose.of(BOX, "Kit$LateBox", "[I", "java/lang/Cloneable"));
                effect(1, "I");
            }
            case 6 -> {
                need("BB");
                code.visitFieldInsn(PUTFIELD, BOX, "next", descriptor('B'));
                effect(2, "");
            }
            case 7 -> {
                need("I");
                constant(choose.of(7, 31));
                callKit("failIf", "II", "I");
            }
            case 8 -> {
                constant(8);
                code.visitIntInsn(NEWARRAY, T_INT);
                effect(1, "A");
            }
            default -> {
                if (choose.oneIn(3)) lock();
            }
        }
    }

    // The argument lies beneath the new object, which is still uninitialised when two paths meet.
    private void construct() {
        need("I");
        code.visitTypeInsn(NEW, BOX);
        code.visitInsn(DUP_X1);
        code.visitInsn(SWAP);
        if (choose.oneIn(2)) {
            Label join = new Label();
            code.visitFieldInsn(GETSTATIC, KIT, choose.of("phase", "si"), "I");
            code.visitJumpInsn(IFLE, join);
            code.visitInsn(INEG);
            code.visitLabel(join);
        }
        code.visitMethodInsn(INVOKESPECIAL, BOX, "<init>", "(I)V", false);
        effect(1, "B");
    }

    // The locked objects are kept on the stack only, and may be released in the order of locking.
    private void lock() {
        for (int k = 0; k < 2; k++) {
            fresh(choose.of('A', 'B'));
            code.visitInsn(DUP);
            code.visitInsn(MONITORENTER);
        }
        push('I');
        arithmetic();
        store(local('I'));
        if (choose.oneIn(3)) code.visitInsn(SWAP);
        plain(MONITOREXIT, 1, "");
        plain(MONITOREXIT, 1, "");
    }
}
