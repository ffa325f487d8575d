import java.lang.reflect.Field;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import sun.misc.Unsafe;

/** Arenas THREADS: prints how many of malloc's arenas serve so many threads. Each has its own 64 MB of addresses. */
public class Arenas {
    public static void main(String[] arguments) throws Exception {
        Field theUnsafe = Unsafe.class.getDeclaredField("theUnsafe");
        theUnsafe.setAccessible(true);
        Unsafe unsafe = (Unsafe) theUnsafe.get(null);
        int threads = Integer.parseInt(arguments[0]);
        Set<Long> arenas = ConcurrentHashMap.newKeySet();
        Phaser allAlive = new Phaser(threads + 1);
        for (int k = 0; k < threads; k++) {
            new Thread(() -> {
                arenas.add(unsafe.allocateMemory(4000) >> 26);
                allAlive.arriveAndAwaitAdvance();
            }).start();
        }
        allAlive.arriveAndAwaitAdvance();
        System.out.println(arenas.size());
    }
}
