import java.util.ArrayList;
import java.util.List;

/** A cache that never forgets. Once full, it prints its process id and waits a minute to be looked at. */
public class FullHeap {
    static class Parcel {
        final byte[] contents = new byte[100_000];
    }

    static final List<Parcel> CACHE = new ArrayList<>();

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 200; i++) CACHE.add(new Parcel());
        System.out.println(ProcessHandle.current().pid());
        Thread.sleep(60_000);
    }
}
