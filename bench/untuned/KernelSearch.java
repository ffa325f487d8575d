import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.LongSupplier;

/** Dijkstra's search on a grid, written with records as keys, a comparator and boxed costs. */
public class KernelSearch implements LongSupplier {
    private static final int SIZE = 120;
    private static final int[][] STEPS = {{0, 1}, {1, 0}, {0, -1}, {-1, 0}};

    private record Cell(int x, int y) {}

    private record Visit(Cell cell, int cost) {}

    @Override
    public long getAsLong() {
        Map<Cell, Integer> best = new HashMap<>();
        PriorityQueue<Visit> open = new PriorityQueue<>(Comparator.comparingInt(Visit::cost));
        open.add(new Visit(new Cell(0, 0), 0));
        while (!open.isEmpty()) {
            Visit visit = open.poll();
            if (best.putIfAbsent(visit.cell(), visit.cost()) != null) continue;
            for (int[] step : STEPS) {
                Cell next = new Cell(visit.cell().x() + step[0], visit.cell().y() + step[1]);
                if (next.x() < 0 || next.y() < 0 || next.x() >= SIZE || next.y() >= SIZE) continue;
                if (!best.containsKey(next)) open.add(new Visit(next, visit.cost() + 1 + next.x() * next.y() % 9));
            }
        }
        return best.values().stream().mapToLong(cost -> cost).sum();
    }
}
