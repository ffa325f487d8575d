// classpath: asm.jar
import static org.objectweb.asm.Opcodes.*;

import java.util.function.*;
import org.objectweb.asm.*;

/** Generated methods: large switches, and methods whose size grows with the scale. The time includes compiling them. */
public final class LargeCode {
    /** `body` leaves the result in local 1. */
    private static long run(int calls, Consumer<MethodVisitor> body) throws ReflectiveOperationException {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_FRAMES);
        writer.visit(V11, ACC_PUBLIC, "Generated", null, "java/lang/Object",
                     new String[] {"java/util/function/IntUnaryOperator"});
        MethodVisitor code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
        body.accept(code);
        code.visitVarInsn(ILOAD, 1);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
        var operator = (IntUnaryOperator) Wide.Loader.define(writer.toByteArray()).getConstructor().newInstance();
        long sum = 0;
        for (int i = 0; i < calls; i++) sum += operator.applyAsInt(i % 500);
        return sum;
    }

    /** 500 cases, `spacing` apart. */
    private static void emitSwitch(MethodVisitor code, int spacing) {
        int[] keys = new int[500];
        Label[] cases = new Label[keys.length];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = i * spacing;
            cases[i] = new Label();
        }
        Label end = new Label();
        code.visitVarInsn(ILOAD, 1);
        code.visitLdcInsn(spacing);
        code.visitInsn(IMUL);
        if (spacing == 1) code.visitTableSwitchInsn(0, keys.length - 1, end, cases);
        if (spacing != 1) code.visitLookupSwitchInsn(end, keys, cases);
        for (int i = 0; i < keys.length; i++) {
            code.visitLabel(cases[i]);
            code.visitIincInsn(1, i % 97);
            code.visitJumpInsn(GOTO, end);
        }
        code.visitLabel(end);
    }

    private static void emitBranches(MethodVisitor code, int count) {
        for (int i = 0; i < count; i++) {
            Label skip = new Label();
            code.visitVarInsn(ILOAD, 1);
            code.visitIntInsn(BIPUSH, 1 << i % 7);
            code.visitInsn(IAND);
            code.visitJumpInsn(IFEQ, skip);
            code.visitIincInsn(1, i % 97);
            code.visitLabel(skip);
        }
    }

    public static long tableSwitch(int scale) throws Exception {
        return run(1_000_000 * scale, code -> emitSwitch(code, 1));
    }

    public static long lookupSwitch(int scale) throws Exception {
        return run(1_000_000 * scale, code -> emitSwitch(code, 1009));
    }

    /** Up to 7,500 bytes, which HotSpot still compiles. */
    public static long largeMethod(int scale) throws Exception {
        return run(100_000, code -> emitBranches(code, 75 * scale));
    }

    /** Up to 60,000 bytes. */
    public static long hugeMethod(int scale) throws Exception {
        return run(10_000, code -> emitBranches(code, 600 * scale));
    }
}
