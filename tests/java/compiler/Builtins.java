// flags: -XX:CompileCommand=dontinline,Builtins::hide
// also: deopt
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/** The methods that the compiler turns into nodes, with constant and with variable operands. */
public class Builtins extends Trials {
    static class Base implements Cloneable {
        static int shared = 3;
        byte small = -2;
        long wide = 1L << 40;

        Base copy() throws CloneNotSupportedException { return (Base) clone(); }
        public String toString() { return getClass().getSimpleName() + small + wide; }
    }
    static final class Derived extends Base {
        char letter = '\uffff';
        double real = -0.5;
        Object text = "text";

        public String toString() { return super.toString() + (int) letter + real + text; }
    }
    static final class Uncloneable {
        Object copy() throws CloneNotSupportedException { return clone(); }
    }
    static class Other {
        static Class<?> caller() { return MethodHandles.lookup().lookupClass(); }
    }
    static class Mortal {
        static final AtomicInteger finalized = new AtomicInteger();
    }
    static final class Finalized extends Mortal implements Cloneable {
        Object copy() throws CloneNotSupportedException { return clone(); }
        @SuppressWarnings("deprecation")
        protected void finalize() {
            finalized.incrementAndGet();
        }
    }

    static final Class<?>[] CLASSES = {String.class,     Object.class,       int.class,       void.class,
                                       long.class,       int[].class,        Object[].class,  String[].class,
                                       Comparable.class, Comparable[].class, Cloneable.class, Base.class,
                                       Derived.class,    Override.class,     Number.class,    null};
    static final Object[] OBJECTS = {"text",        1,   new Base(), new Derived(), new int[1], new String[1],
                                     new Object[1], null};

    static <T> T hide(T value) { return value; }

    static int kindOf(Class<?> type) {
        return (type.isArray() ? 100 : 0) + (type.isPrimitive() ? 10 : 0) + (type.isInterface() ? 1 : 0);
    }

    public static void main(String[] arguments) throws Throwable {
        numbers();
        mirrors();
        newArrays();
        clones();
        references();
        copies();
        finalizers();
        across("caller", () -> Other.caller());
        across("caller by reflection", () -> {
            return ((MethodHandles.Lookup) MethodHandles.class.getMethod("lookup").invoke(null)).lookupClass();
        });
        each("wide characters", (Integer i) -> {
            StringBuilder text = new StringBuilder("\u8001\uffff\u0100");
            char before = text.charAt(1);
            text.setCharAt(i, '\u9234');
            return Arrays.asList((int) before, (int) text.charAt(1), (int) text.charAt(2), (int) text.charAt(i));
        }, 0, 1, 2, 3, -1);
        across("fresh hash", () -> {
            Object fresh = new Object();
            int first = System.identityHashCode(fresh);
            return first != 0 && first == hide(fresh).hashCode() && System.identityHashCode(hide(null)) == 0;
        });
    }

    static void numbers() {
        ints("int extremes", (x, y) -> mix(mix(Math.min(x, y), Math.max(x, y)), Math.abs(x)));
        longs("long extremes", (x, y) -> mix(mix(Math.min(x, y), Math.max(x, y)), Math.abs(x)));
        each("real extremes", (Double x) -> {
            return Arrays.asList(Math.min(x, 0.0), Math.max(-0f, (float) (double) x), Math.abs(x));
        }, 0.0, -0.0, Double.NaN, -1.0);
        surprise("index at the length", (Integer i) -> Objects.checkIndex(i, 4), 3, 0, 4);
        surprise("negative index", (Integer i) -> Objects.checkIndex(i, 4), 3, -1);
        surprise("negative length", (Integer length) -> Objects.checkIndex(0, length), 1, -1);
        surprise("empty length", (Integer length) -> Objects.checkIndex(0, length), 1, 0);
        surprise("long index", (Long i) -> Objects.checkIndex(i, 4L), 3L, 1L << 32);
        surprise("negative long length", (Long length) -> Objects.checkIndex(0L, length), 1L << 32, Long.MIN_VALUE);
        ints("int boxes", (x, y) -> hide(Integer.valueOf(x)) * 2L + (Integer.valueOf(x) == Integer.valueOf(y) ? 1 : 0));
        longs("long boxes", (x, y) -> mix(hide(Long.valueOf(x)), Long.valueOf(x) == Long.valueOf(y) ? 1 : 0));
        each("box of a text", (String text) -> Arrays.asList(Integer.valueOf(text), Long.valueOf(text)), "12", "x");
    }

    static void mirrors() throws Throwable {
        each("kind", type -> kindOf(type), CLASSES);
        each("kind of an object", object -> kindOf(object.getClass()), OBJECTS);
        across("constant kinds", () -> {
            return new int[] {kindOf(int.class), kindOf(void.class), kindOf(Runnable[].class), kindOf(Runnable.class),
                              kindOf(Number.class)};
        });
        each("negated kind",
             type -> (!type.isArray() ? 1 : 0) + (type.isInterface() == type.isPrimitive() ? 2 : 0), CLASSES);
        pairs("isInstance", (type, object) -> type.isInstance(object), CLASSES, OBJECTS);
        each("constant isInstance", object -> {
            return new boolean[] {Object.class.isInstance(object), int.class.isInstance(object),
                                  Base.class.isInstance(object), Serializable.class.isInstance(object),
                                  Object[].class.isInstance(object)};
        }, OBJECTS);
        Class<?>[] present = Arrays.copyOf(CLASSES, CLASSES.length - 1);
        pairs("isAssignableFrom", (to, from) -> to.isAssignableFrom(from), present, present);
        each("to a constant", type -> Object.class.isAssignableFrom(type), CLASSES);
        each("from a constant", type -> type.isAssignableFrom(Derived.class), CLASSES);
        across("both constant", () -> {
            return new boolean[] {Base.class.isAssignableFrom(Derived.class),
                                  Derived.class.isAssignableFrom(Base.class), Object.class.isAssignableFrom(int.class)};
        });
        each("from an object's class", object -> Base.class.isAssignableFrom(object.getClass()), OBJECTS);
        surprise("cast", (Object object) -> Base.class.cast(object) == object, new Derived(), null, new Base(), "text");
        surprise("cast down", (Base base) -> Derived.class.cast(base).letter + 0, new Derived(), new Base());
        surprise("cast to any",
                 (Class<?> type) -> type.cast("text"), String.class, Comparable.class, Integer.class, null);
        surprise("cast to a primitive", (Object object) -> int.class.cast(object), null, 1);
        pairs("same class", (a, b) -> a.getClass() == b.getClass(), OBJECTS, OBJECTS);
        each("exactly that class",
             object -> object.getClass() != Base.class ? object instanceof Base : "exact", OBJECTS);
        each("class against an object", object -> (Object) object.getClass() == "text", OBJECTS);
    }

    static void newArrays() {
        each("new array",
             type -> Array.newInstance(type, 2), classes(String.class, int.class, long.class, int[].class));
        surprise("first array of a class", (Class<?> type) -> Array.newInstance(type, 1), String.class, Other.class);
        surprise("array of void", (Class<?> type) -> Array.newInstance(type, 1), String.class, void.class, null);
        surprise("array of null", (Class<?> type) -> Array.newInstance(type, 1), String.class, null);
        surprise("negative array", (Integer length) -> Array.newInstance(long.class, length), 2, 0, -1);
        each("class of a new array", type -> {
            Object[] array = (Object[]) Array.newInstance(type, 1);
            array[0] = "text";
            return array instanceof String[];
        }, classes(String.class, Object.class, Integer.class));
    }

    static Class<?>[] classes(Class<?>... types) { return types; }

    static void clones() throws Throwable {
        across("clone with inherited fields", () -> hide(new Derived()).copy());
        across("clone of an exact class", () -> hide(new Derived().copy()));
        each("clone of a subclass", (Base base) -> base.copy(), new Base(), new Derived());
        each("class of a clone", (Base base) -> base.copy() instanceof Derived, new Base(), new Derived());
        each("clone of any class", (Base base) -> base.copy(), new Base(), new Derived(), new Base() {}, new Base() {});
        across("clone refused", () -> new Uncloneable().copy());
        across("clone is apart", () -> {
            Derived original = new Derived();
            Base copy = original.copy();
            original.small = 9;
            return Arrays.asList(copy, copy == original, Base.shared);
        });
        each("clone of longs", (long[] array) -> array.clone(), new long[] {1, -1, 3}, new long[0], null);
        each("clone of references", (Object[] array) -> {
            Object[] copy = array.clone();
            copy[0] = "text";
            return Arrays.toString(copy) + array[0] + (copy instanceof String[]);
        }, new Object[] {1, 2}, new String[] {"a", "b"}, new Integer[] {1});
    }

    static void references() throws Throwable {
        Object kept = new Object();
        Reference<Object> weak = new WeakReference<>(kept), phantom = new PhantomReference<>(kept, null);
        each("refers to", (Object other) -> weak.refersTo(other) + " " + phantom.refersTo(other), kept, "other", null);
        across("cleared", () -> weak.refersTo(null), weak::clear);
        each("modifiers", (Class<?> type) -> type.getModifiers(), classes(Derived.class, int[].class, Cloneable.class));
        Reference.reachabilityFence(kept);
    }

    static void copies() throws Throwable {
        surprise("copy from too far", (Integer at) -> copy(at, 0, 2, new short[6]), 2, 3);
        surprise("copy between types", (Object to) -> {
            System.arraycopy(new int[] {1, 2}, 0, to, 0, 2);
            return to;
        }, new int[2], new float[2], null);
        across("copy between known types", () -> {
            System.arraycopy(new byte[2], 0, new boolean[2], 0, 2);
            return "copied";
        });
        surprise("copy that stops halfway", (Object last) -> {
            String[] to = new String[2];
            try {
                System.arraycopy(new Object[] {"first", last}, 0, to, 0, 2);
            } catch (ArrayStoreException e) {
                to[1] = "refused";
            }
            return to;
        }, "last", 1);
    }

    static short[] copy(int from, int to, int length, short[] target) {
        System.arraycopy(new short[] {1, 2, 3, 4}, from, target, to, length);
        return target;
    }

    /** The constructor of Mortal is compiled before an object with a finalizer comes to it. */
    static void finalizers() throws Throwable {
        for (int i = 0; i < 100; i++) hide(new Mortal());
        for (int i = 0; i < 100; i++) makeThree();
        Check.collectUntil(() -> Mortal.finalized.get() >= 300);
        System.out.println("finalized: " + Mortal.finalized);
    }

    static void makeThree() throws CloneNotSupportedException {
        new Finalized();
        new Finalized().copy();
    }
}
