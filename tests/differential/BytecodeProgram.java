import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** A random program as a class file: of version 49, with subroutines and no stack maps, or of version 61. */
final class BytecodeProgram {
    static byte[] write(Choices choose, String name) {
        boolean isOld = choose.oneIn(2);
        ClassWriter writer = new ClassWriter(isOld ? ClassWriter.COMPUTE_MAXS : ClassWriter.COMPUTE_FRAMES) {
            // Only exceptions and dead locals meet with different classes.
            @Override
            protected String getCommonSuperClass(String first, String second) {
                boolean areThrown = (first + second).matches("(.*(Exception|Failure|Throwable)){2}");
                return areThrown ? "java/lang/Throwable" : "java/lang/Object";
            }
        };
        writer.visit(isOld ? V1_5 : V17, ACC_PUBLIC | ACC_SUPER, name, null, BytecodeSteps.KIT, null);

        List<BytecodeMethod.Signature> methods = new ArrayList<>();
        for (int count = choose.between(2, 4), k = 0; k < count; k++) {
            boolean isLast = k == count - 1;
            StringBuilder parameters = new StringBuilder(isLast ? "IJFD" : "");
            for (int left = isLast ? 0 : choose.of(1, 2, 3, 4, 14); left > 0; left--) {
                parameters.append(BytecodeSteps.TYPES.charAt(choose.below(BytecodeSteps.TYPES.length())));
            }
            char result = isLast ? 'J' : "IJFDBSCZ".charAt(choose.below(8));
            var signature = new BytecodeMethod.Signature(name, "m" + k, result, parameters.toString());
            int access = ACC_STATIC | (choose.oneIn(8) ? ACC_SYNCHRONIZED : 0);
            MethodVisitor code = writer.visitMethod(access, signature.name(), signature.descriptor(), null, null);
            int blocks = isLast ? choose.between(3, 8) : choose.of(1, 1, 2, 4);
            new BytecodeMethod(choose, code, signature, methods).write(blocks, isOld);
            methods.add(signature);
        }

        int warmUp = choose.warmUpRounds();
        entry(writer, "step", methods.get(methods.size() - 1), 4);
        entry(writer, "spin", methods.get(methods.size() - 1), warmUp > 1000 ? 12000 : 800);
        MethodVisitor code = writer.visitMethod(0, "warmUpRounds", "()I", null, null);
        code.visitLdcInsn(warmUp);
        code.visitInsn(IRETURN);
        code.visitMaxs(0, 0);
        code = writer.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
        code.visitVarInsn(ALOAD, 0);
        code.visitMethodInsn(INVOKESPECIAL, BytecodeSteps.KIT, "<init>", "()V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
        return writer.toByteArray();
    }

    private static void entry(ClassWriter writer, String name, BytecodeMethod.Signature main, int fuel) {
        MethodVisitor code = writer.visitMethod(0, name, "(IJFD)V", null, null);
        code.visitLdcInsn(fuel);
        code.visitVarInsn(ILOAD, 1);
        code.visitVarInsn(LLOAD, 2);
        code.visitVarInsn(FLOAD, 4);
        code.visitVarInsn(DLOAD, 5);
        code.visitMethodInsn(INVOKESTATIC, main.owner(), main.name(), main.descriptor(), false);
        code.visitMethodInsn(INVOKESTATIC, BytecodeSteps.KIT, "mix", "(J)V", false);
        code.visitInsn(RETURN);
        code.visitMaxs(0, 0);
    }
}
