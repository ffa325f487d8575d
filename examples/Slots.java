import java.lang.ref.WeakReference;

/** Local variables live in numbered slots, which javac reuses. A slot that holds a reference keeps its object alive. */
public class Slots {
    double scale(long count, double factor) {
        int rounded = (int) factor;
        return count * rounded;
    }

    static boolean stale() {
        WeakReference<Object> watcher = null;
        {
            Object payload = new byte[1000];
            watcher = new WeakReference<>(payload);
        }
        System.gc();
        return watcher.refersTo(null);
    }

    static boolean reused() {
        WeakReference<Object> watcher = null;
        {
            Object payload = new byte[1000];
            watcher = new WeakReference<>(payload);
        }
        int successor = 0;
        System.gc();
        return watcher.refersTo(null);
    }

    public static void main(String[] args) {
        new Slots().scale(3, 2.5);
        System.out.printf("stale slot: collected = %b%n", stale());
        System.out.printf("reused slot: collected = %b%n", reused());
    }
}
