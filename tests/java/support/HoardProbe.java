import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;

/** For tests/memory/test_limits.py: holds objects that cost the VM memory of its own, until the process has no more. */
public class HoardProbe {
    interface Step {
        Object take(int index) throws Exception;
    }

    static Object[] newest;

    static void hoard(Step step) throws Exception {
        try {
            for (int index = 0;; index++) {
                if (index % 1000 == 0) newest = linkTo(newest);
                newest[index % 1000] = step.take(index);
            }
        } catch (OutOfMemoryError error) {
            newest = null;
        }
    }

    static Object[] linkTo(Object[] older) {
        Object[] batch = new Object[1001];
        batch[1000] = older;
        return batch;
    }

    static void attempt(Step step) {
        try {
            step.take(0);
        } catch (Exception | LinkageError | OutOfMemoryError expected) {
        }
    }

    static String text;

    static class Failing {
        static {
            if (text != null) throw new IllegalStateException(text);
        }
    }

    /** There is no room for a second copy of the text. */
    static void passHugeText() {
        text = "\u00e9".repeat(70_000_000);
        attempt(index -> Class.forName(text));
        attempt(index -> new Asker().loaded(text));
        attempt(index -> MethodHandles.lookup().findStatic(Object.class, text, MethodType.methodType(void.class)));
        attempt(index -> new Failing());
        Thread.currentThread().setName(text);
        Thread.currentThread().setName("main");
    }

    /** The JDK's copy of the name fits, and no other. */
    static void passLongName() {
        text = "x".repeat(40_000_000);
        attempt(index -> Class.forName(text));
        attempt(index -> Class.forName(text, false, null));
        attempt(index -> new Asker().define(text));
    }

    static class Asker extends ClassLoader {
        Asker() { super(null); }

        Object loaded(String name) {
            findLoadedClass(name);
            return this;
        }

        Object failToDefine() {
            try {
                return defineClass(null, new byte[1], 0, 1);
            } catch (ClassFormatError expected) {
                return this;
            }
        }

        Object define(String name) throws Exception {
            byte[] bytes = Asker.class.getResourceAsStream("HoardProbe.class").readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    static Object loaderOfNames() throws Exception {
        Asker loader = new Asker();
        for (Class<?> type : new Class<?>[] {String.class, Long.class, Math.class, Thread.class, Object.class}) {
            Class.forName(type.getName(), false, loader);
        }
        return loader;
    }

    public static void main(String[] args) throws Exception {
        switch (System.getProperty("hoard")) {
            case "text" -> passHugeText();
            case "name" -> passLongName();
            case "references" -> hoard(index -> new WeakReference<>(args));
            case "interned" -> hoard(index -> Integer.toString(index).intern());
            case "loaders" -> hoard(index -> new Asker().loaded("Absent"));
            case "initiators" -> hoard(index -> loaderOfNames());
            case "definers" -> hoard(index -> new Asker().failToDefine());
            default -> throw new IllegalArgumentException();
        }
        System.gc();
        System.out.println("survived");
    }
}
