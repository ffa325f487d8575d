// jdk: 21
// flags: --enable-preview --enable-native-access=ALL-UNNAMED
// skip: tos0 tos1 stress
import static java.lang.foreign.ValueLayout.*;

import java.lang.foreign.*;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The API as JDK 21 has it, where closing a shared arena may fail. */
public class ForeignPreview extends Check {
    static int sink;

    static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        return Linker.nativeLinker().downcallHandle(SymbolLookup.loaderLookup().find(name).get(), type, options);
    }

    static void closeUnderReader() throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(40 << 20);
        Thread reader = start(() -> kind("reader", () -> {
                                  for (int i = 0;; i++) sink += segment.get(JAVA_INT, (i & 1023) * 4);
                              }));
        Thread.sleep(20);
        while (arena.scope().isAlive()) {
            try {
                arena.close();
            } catch (IllegalStateException e) {
                Thread.yield();
            }
        }
        reader.join();
    }

    /** A direct buffer has no arena, and is accessed by the same methods. */
    static void closeBesideBuffers() throws InterruptedException {
        ByteBuffer left = ByteBuffer.allocateDirect(1 << 12), right = ByteBuffer.allocateDirect(1 << 12);
        Thread bystander = start(() -> {
            while (!Thread.interrupted()) sink += left.mismatch(right);
        });
        attempt("beside buffers", () -> {
            for (int i = 0; i < 20; i++) {
                Thread.sleep(2);
                Arena.ofShared().close();
            }
        });
        bystander.interrupt();
        bystander.join();
    }

    public static void main(String[] args) throws Throwable {
        System.loadLibrary("functions");
        Arena arena = Arena.ofAuto();
        StructLayout wholes = MemoryLayout.structLayout(JAVA_LONG, JAVA_LONG);
        MethodHandle fail =
            link("failWith", FunctionDescriptor.of(wholes, JAVA_INT), Linker.Option.captureCallState("errno"));
        MemorySegment state = arena.allocate(Linker.Option.captureStateLayout());
        hot("a structure and errno",
            ()
                -> Arrays.toString(((MemorySegment) fail.invoke(arena, state, 42)).toArray(JAVA_LONG))
                + state.get(JAVA_INT, 0));

        FunctionDescriptor unary = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
        show("trivial", () -> link("same", unary, Linker.Option.isTrivial()).invoke(-5L));
        show("variadic",
             ()
                 -> link("sumOfProducts", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_INT, JAVA_INT, JAVA_DOUBLE),
                         Linker.Option.firstVariadicArg(1))
                        .invoke(1, 3, 0.5));
        MemorySegment negate = Linker.nativeLinker().upcallStub(
            MethodHandles.lookup().findStatic(Math.class, "negateExact", unary.toMethodType()), unary, arena);
        MethodHandle call = link("call", FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_LONG));
        hot("upcall", () -> (long) call.invokeExact(negate, 8L));
        closeUnderReader();
        closeBesideBuffers();
    }
}
