import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;

/** Each proxy in a new class loader is a new class. The argument says whether to "keep" them or "drop" them. */
public class Proxies {
    public static void main(String[] args) {
        List<Object> kept = new ArrayList<>();
        try {
            for (int i = 0; i < 2000; i++) {
                ClassLoader loader = new ClassLoader() {};
                Object proxy =
                    Proxy.newProxyInstance(loader, new Class<?>[] {List.class}, (self, method, values) -> null);
                if (args[0].equals("keep")) kept.add(proxy);
            }
            System.out.println("made 2000 classes");
        } catch (OutOfMemoryError error) {
            kept.clear();
            System.out.println(error);
        }
    }
}
