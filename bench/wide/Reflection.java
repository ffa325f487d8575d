import java.lang.invoke.*;
import java.lang.reflect.*;
import java.util.function.IntUnaryOperator;

/** Reaching members by name. */
public final class Reflection {
    public int value;

    public int add(int amount) { return value += amount; }

    public static long invoke(int scale) throws Exception {
        Constructor<Reflection> constructor = Reflection.class.getConstructor();
        Method add = Reflection.class.getMethod("add", int.class);
        Field field = Reflection.class.getField("value");
        long sum = 0;
        for (int i = 0; i < 300_000 * scale; i++) {
            Reflection target = constructor.newInstance();
            sum += (Integer) add.invoke(target, i) + field.getInt(target);
        }
        return sum;
    }

    public static long lookUp(int scale) throws Exception {
        long sum = 0;
        for (int i = 0; i < 20_000 * scale; i++) {
            Class<?> type = Class.forName("Reflection");
            sum +=
                type.getMethod("add", int.class).getModifiers() + type.getDeclaredFields().length + type.getModifiers();
        }
        return sum;
    }

    public static long proxy(int scale) {
        var twice = (IntUnaryOperator) Proxy.newProxyInstance(null, new Class<?>[] {IntUnaryOperator.class},
                                                              (self, method, arguments) -> 2 * (Integer) arguments[0]);
        long sum = 0;
        for (int i = 0; i < 500_000 * scale; i++) sum += twice.applyAsInt(i);
        return sum;
    }

    public static long methodHandle(int scale) throws Throwable {
        MethodHandle add =
            MethodHandles.lookup().bind(new Reflection(), "add", MethodType.methodType(int.class, int.class));
        long sum = 0;
        for (int i = 0; i < 300_000 * scale; i++) sum += (int) add.invokeExact(i) + (long) add.invoke((Integer) i);
        return sum;
    }
}
