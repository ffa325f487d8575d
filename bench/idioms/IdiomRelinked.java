import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;

/** A hot loop through a MutableCallSite that is relinked thirty times during the set-up and never afterwards. */
public final class IdiomRelinked implements LongSupplier {
    private static final MutableCallSite SITE = new MutableCallSite(MethodType.methodType(int.class, int.class));
    private static final MethodHandle INVOKER = SITE.dynamicInvoker();
    private static final int LINKS = 30;
    private static final int LENGTH = 500;
    private static final int PASSES = 12_000;

    private final int[] values = new int[LENGTH];

    public IdiomRelinked() throws ReflectiveOperationException {
        Random random = new Random(321);
        Arrays.setAll(values, i -> random.nextInt());
        MethodHandle mix = MethodHandles.lookup().findStatic(IdiomRelinked.class, "mix",
                                                             MethodType.methodType(int.class, int.class, int.class));
        for (int link = 1; link <= LINKS; link++) {
            SITE.setTarget(MethodHandles.insertArguments(mix, 1, link));
            values[link] ^= (int) getAsLong();
        }
    }

    @Override
    public long getAsLong() {
        long sum = 0;
        for (int pass = 0; pass < PASSES; pass++) {
            sum = sum * 31 + applyToAll(values, pass);
        }
        return sum;
    }

    private static long applyToAll(int[] values, int bias) {
        try {
            long sum = 0;
            for (int value : values) {
                sum = Long.rotateLeft(sum, 1) + (int) INVOKER.invokeExact(value + bias);
            }
            return sum;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private static int mix(int value, int shift) { return value ^ (value >>> shift); }
}
