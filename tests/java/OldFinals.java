// also: deopt
import static org.objectweb.asm.Opcodes.*;

import java.util.function.IntConsumer;
import java.util.function.IntSupplier;

/**
 * Before version 53, any method of a class may write its final fields, so those that it does write are no constants.
 */
public class OldFinals extends Check {
    public static void main(String[] args) throws Throwable {
        Forge forge = new Forge();
        forge
            .type(V1_8, ACC_PUBLIC, "Old", Forge.OBJECT, "java/util/function/IntConsumer",
                  "java/util/function/IntSupplier")
            .field(ACC_STATIC | ACC_FINAL, "value", "I")
            .method(ACC_PUBLIC, "accept", "(I)V",
                    m -> {
                        m.visitVarInsn(ILOAD, 1);
                        m.visitFieldInsn(PUTSTATIC, "Old", "value", "I");
                        m.visitInsn(RETURN);
                    })
            .method(ACC_PUBLIC, "getAsInt", "()I", m -> {
                m.visitFieldInsn(GETSTATIC, "Old", "value", "I");
                m.visitInsn(IRETURN);
            });
        Object old = forge.loadClass("Old").getConstructor().newInstance();
        for (int value = 1; value <= 3; value++) {
            ((IntConsumer) old).accept(value);
            long sum = 0;
            for (int i = 0; i < 50_000; i++) sum += ((IntSupplier) old).getAsInt();
            System.out.println(sum);
        }
    }
}
