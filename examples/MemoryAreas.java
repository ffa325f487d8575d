import java.util.ArrayList;
import java.util.List;

/** One method that touches every memory area. With "stack" or "heap" as its argument, it runs out of that one. */
public class MemoryAreas {
    static class Point {
        int x;
    }

    static Point origin;

    static int touchEverything(int x) {
        Point point = new Point();
        point.x = x;
        origin = point;
        String label = "origin";
        return Runtime.getRuntime().availableProcessors();
    }

    static void fillStack() {
        fillStack();
    }

    static void fillHeap() {
        List<long[]> kept = new ArrayList<>();
        while (true) kept.add(new long[1024]);
    }

    public static void main(String[] args) {
        try {
            if (args.length == 0) {
                touchEverything(7);
            } else if (args[0].equals("stack")) {
                fillStack();
            } else {
                fillHeap();
            }
        } catch (VirtualMachineError error) {
            System.out.println(error);
        }
    }
}
