import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/** Math.pow, Math.exp and their kin keep to the specification, and give the same bits however they are called. */
public class Powers {
    static final double[] VALUES = {0,  -0.0, 1,   -1,   2,     -2,     3,        -3,      0.5,      -0.5,
                                    10, 0.1,  7.3, 1e-9, 1e300, -1e300, 4.9e-324, 1 / 0.0, -1 / 0.0, 0 / 0.0};

    static boolean agrees(double result, double strict) {
        if (!Double.isFinite(strict) || strict == 0) return Double.compare(result, strict) == 0;
        return Math.abs(result - strict) <= Math.ulp(strict);
    }

    /** Also around the angles at which the table of sines changes its row, where the function must not turn back. */
    static void near(String name, DoubleUnaryOperator fast, DoubleUnaryOperator strict) throws Exception {
        Method method = Math.class.getMethod(name, double.class);
        Random random = new Random(1);
        int wrong = 0;
        for (int i = 0; i < 900; i++) {
            double x = i < VALUES.length ? VALUES[i]
                : i < 500                ? Math.scalb(random.nextDouble() - 0.5, random.nextInt(-30, 40))
                                         : (i - 640) * Math.PI / 128;
            double result = fast.applyAsDouble(x), expected = strict.applyAsDouble(x);
            if (!agrees(result, expected) || !method.invoke(null, x).equals(result)) wrong++;
            double slope = strict.applyAsDouble(x + 1e-6) - strict.applyAsDouble(x - 1e-6);
            if (i >= 500 && Math.abs(slope) < 1 && (fast.applyAsDouble(Math.nextUp(x)) - result) * slope < 0) wrong++;
        }
        System.out.println(name + " is wrong: " + wrong);
    }

    public static void main(String[] args) throws Throwable {
        Method method = Math.class.getMethod("pow", double.class, double.class);
        MethodHandle handle = MethodHandles.lookup().unreflect(method);
        int wrong = 0, differing = 0;
        for (double base : VALUES) {
            if (!agrees(Math.exp(base), StrictMath.exp(base))) wrong++;
            for (double exponent : VALUES) {
                Double result = Math.pow(base, exponent);
                if (!agrees(result, StrictMath.pow(base, exponent))) wrong++;
                if (!result.equals(method.invoke(null, base, exponent))) differing++;
                if (!result.equals((double) handle.invokeExact(base, exponent))) differing++;
            }
        }
        System.out.println("wrong: " + wrong + ", differing: " + differing);
        System.out.println((long) Math.pow(3, 33) + " " + Math.pow(10, 22) + " " + Math.exp(0));
        near("sin", Math::sin, StrictMath::sin);
        near("cos", Math::cos, StrictMath::cos);
        near("tan", Math::tan, StrictMath::tan);
        near("log", Math::log, StrictMath::log);
    }
}
