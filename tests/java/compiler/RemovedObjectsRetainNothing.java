// flags: -XX:CompileCommand=quiet -XX:CompileCommand=dontinline,*::opaque*
// compiles: RemovedObjectsRetainNothing::overwritten RemovedObjectsRetainNothing::miscast
import java.lang.ref.WeakReference;

/** What a frame keeps in order to make an object later must not hold on to garbage. */
public class RemovedObjectsRetainNothing {
    static class Holder {
        Object content;
        Holder(Object content) { this.content = content; }
    }

    static Object next;
    static Holder published;
    static WeakReference<Object> watched;
    static boolean never;

    static Object take() {
        Object taken = next;
        next = null;
        return taken;
    }

    static void opaqueLook() {
        if (watched == null) return;
        published.content = null;
        System.gc();
        System.out.println(watched.get() == null ? "collected" : "retained");
    }

    static Object overwritten(int x) {
        Holder holder = new Holder(take());
        if (x % 16 == 0) published = holder;
        opaqueLook();
        return never ? holder : null;
    }

    static Object miscast() {
        RuntimeException thrown;
        try {
            return (String) take();
        } catch (ClassCastException e) {
            thrown = e;
        }
        opaqueLook();
        return never ? thrown : null;
    }

    public static void main(String[] args) {
        for (int x = 0; x < 1000; x++) {
            next = new int[1];
            overwritten(x);
            next = new int[1];
            miscast();
        }
        watched = new WeakReference<>(next = new int[1]);
        overwritten(0);
        watched = new WeakReference<>(next = new int[1]);
        miscast();
    }
}
