import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** A class loader for classes written with ASM, for all that javac would refuse to compile. */
public class Forge extends ClassLoader {
    public static final String OBJECT = "java/lang/Object";
    public static final int INTERFACE = ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT;

    private final Map<String, Type> types = new HashMap<>();
    private int callers;

    /** A class under construction. It is defined when it is first needed. */
    public static final class Type {
        public final ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);

        public Type field(int access, String name, String descriptor) {
            writer.visitField(access, name, descriptor, null, null);
            return this;
        }

        /** An abstract or native method has no code. */
        public Type method(int access, String name, String descriptor, Consumer<MethodVisitor> code) {
            MethodVisitor method = writer.visitMethod(access, name, descriptor, null, null);
            if (code != null) {
                code.accept(method);
                method.visitMaxs(0, 0);
            }
            return this;
        }

        /** A method without arguments that returns the text. */
        public Type says(int access, String name, String text) {
            return method(access, name, "()Ljava/lang/Object;", m -> {
                m.visitLdcInsn(text);
                m.visitInsn(ARETURN);
            });
        }

        public Type with(Consumer<ClassWriter> attributes) {
            attributes.accept(writer);
            return this;
        }
    }

    public Forge() { this(Forge.class.getClassLoader()); }

    public Forge(ClassLoader parent) { super("forge", parent); }

    public Type type(int version, int access, String name, String parent, String... interfaces) {
        Type type = new Type();
        type.writer.visit(version, access, name, null, parent, interfaces);
        types.put(name.replace('/', '.'), type);
        if ((access & ACC_INTERFACE) != 0) return type;
        return type.method(ACC_PUBLIC, "<init>", "()V", m -> {
            m.visitVarInsn(ALOAD, 0);
            m.visitMethodInsn(INVOKESPECIAL, parent, "<init>", "()V", false);
            m.visitInsn(RETURN);
        });
    }

    public Type publicClass(String name, String parent, String... interfaces) {
        return type(V17, ACC_PUBLIC | ACC_SUPER, name, parent, interfaces);
    }

    public Type publicInterface(String name, String... parents) { return type(V17, INTERFACE, name, OBJECT, parents); }

    public Class<?> define(byte[] bytes) { return defineClass(null, bytes, 0, bytes.length); }

    /** Runs code without branches, which leaves an object on the stack, in a new class of the unnamed package. */
    public Object evaluate(Consumer<MethodVisitor> code) throws Throwable {
        String name = "Caller" + callers++;
        publicClass(name, OBJECT)
            .method(ACC_PUBLIC | ACC_STATIC, "run", "()Ljava/lang/Object;", code.andThen(m -> m.visitInsn(ARETURN)));
        return call(name, "run");
    }

    /** Calls the public static method of that name. */
    public Object call(String className, String name, Object... arguments) throws Throwable {
        for (var method : loadClass(className).getMethods()) {
            try {
                if (method.getName().equals(name)) return method.invoke(null, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }
        throw new NoSuchMethodException(name);
    }

    public static void construct(MethodVisitor m, String className) {
        m.visitTypeInsn(NEW, className);
        m.visitInsn(DUP);
        m.visitMethodInsn(INVOKESPECIAL, className, "<init>", "()V", false);
    }

    /** Calls a method of the kind that `says` makes. */
    public static void ask(MethodVisitor m, int opcode, String owner, String name) {
        m.visitMethodInsn(opcode, owner, name, "()Ljava/lang/Object;", opcode == INVOKEINTERFACE);
    }

    // The classes written here hide the parent's.
    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!types.containsKey(name)) return super.loadClass(name, resolve);
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : define(types.get(name).writer.toByteArray());
    }
}
