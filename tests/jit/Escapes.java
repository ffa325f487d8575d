import java.util.Optional;

/** Small methods whose objects need not be made, or only seldom. test_escapes.py looks at their graphs. */
public class Escapes {
    static class Cell {
        int value;
        Cell(int value) { this.value = value; }
    }
    record Key(int number, Object name) {}
    static class Refusal extends RuntimeException {}

    static final int[] TABLE = new int[7];
    static int sink;

    static void opaque(Object value) {}

    static int rarePath(int x) {
        Cell cell = new Cell(x);
        sink++;
        if (x % 16 == 0) opaque(cell);
        return cell.value;
    }

    static int merged(int x) {
        Cell cell = x % 2 == 0 ? new Cell(x) : new Cell(sink);
        return cell.value++;
    }

    static int optional(int x) {
        return (x % 2 == 0 ? Optional.of(TABLE) : Optional.<int[]>empty()).isPresent() ? 1 : 0;
    }

    static int nullable(int x) {
        Cell cell = x % 2 == 0 ? new Cell(x) : null;
        return cell != null ? cell.value : 0;
    }

    static Cell carried(Cell cell, int count) {
        for (int i = 0; i < count; i++) cell = new Cell(cell.value + i);
        return cell;
    }

    static int boxed(int count) {
        Integer sum = 1000;
        for (int i = 0; i < count; i++) sum += i;
        return sum;
    }

    static int hashed(int x) { return new Key(x, null).hashCode(); }

    static int caught(int x) {
        try {
            return TABLE[x % 8];
        } catch (ArrayIndexOutOfBoundsException e) {
            return -1;
        }
    }

    static int thrown(int x) {
        try {
            if (x % 2 == 0) throw new Refusal();
            return x;
        } catch (Refusal e) {
            return -1;
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < 1000; i++) {
            sink += rarePath(i) + merged(i) + carried(new Cell(i), 10).value + boxed(10);
            sink += nullable(i) + optional(i) + hashed(i) + caught(i) + thrown(i);
        }
    }
}
