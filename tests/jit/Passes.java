/** A small method for each pass. test_passes.py looks at their graphs. */
public class Passes {
    interface Shape {
        int corners(int scale);
    }
    record Triangle() implements Shape {
        public int corners(int scale) { return 3 * scale; }
    }
    record Square() implements Shape {
        public int corners(int scale) { return 4 * scale; }
    }
    record Pentagon() implements Shape {
        public int corners(int scale) { return 5 * scale; }
    }
    static class Cell {
        int value = 1;
        Object content;
        Cell next;
        Shape shape;
    }
    static final Shape[] SHAPES = {new Triangle(), new Square(), new Pentagon(),
                                   new Shape(){public int corners(int scale){return 0;
}
}
, scale -> 1
}
;
static int sink;

static void opaque() {}

static int corners(Shape shape, int scale) { return shape.corners(scale); }

static int temporary(int x) {
    Cell cell = new Cell();
    cell.value = x;
    opaque();
    return cell.value;
}

static int lateConstant(int x) {
    Cell cell = new Cell();
    cell.value = 8;
    opaque();
    return x * cell.value;
}

static int lateLoad(Cell other) {
    Cell cell = new Cell();
    cell.next = other;
    opaque();
    return other.value + cell.next.value;
}

static int lateTarget(int x) {
    Cell cell = new Cell();
    cell.shape = SQUARE;
    opaque();
    return corners(cell.shape, x);
}
static final Square SQUARE = new Square();

static int tail(int x) {
    Cell cell = new Cell();
    opaque();
    int kind = 0;
    if ((x & 1) == 0) {
        opaque();
        kind = cell.value;
    }
    if (kind == 0) opaque();
    return x;
}

static void askedTwice(int x) {
    if (x > 500) opaque();
    if (x > 500) opaque();
}

static int invariant(Cell cell, int rounds) {
    int sum = 0;
    for (int i = 0; i < rounds; i++) sum += cell.value ^ i;
    return sum;
}

static int unknownClass(Cell first, int rounds) {
    int sum = 0;
    for (Cell cell = first; cell != null; cell = cell.next) {
        for (int i = 0; i < rounds; i++) sum += cell.value ^ i;
    }
    return sum;
}

static int guarded(int divisor, int rounds) {
    int sum = 0;
    for (int i = 0; i < rounds; i++) {
        if (divisor != 0) sum += 1000 / divisor;
        sink++;
    }
    return sum;
}

static int counted(int[] numbers, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) sum += numbers[i];
    return sum;
}

static int choice(int x) { return (x & 1) == 0 ? x + 3 : x - 5; }

static int field(Cell cell, int x) { return cell.value + x; }

static Cell fresh(Object content) {
    Cell cell = new Cell();
    cell.content = content;
    cell.next = null;
    return cell;
}

static void twoSections(Cell cell) {
    synchronized (cell) { cell.value++; }
    synchronized (cell) { sink++; }
}

static int rotation(int x) { return Integer.rotateLeft(x, 5); }

static int division(int x) { return x / 7; }

public static void main(String[] arguments) {
    Cell cell = new Cell();
    cell.next = new Cell();
    int[] numbers = new int[40];
    for (int i = 0; i < 1000; i++) corners(SHAPES[i % SHAPES.length], i);
    for (int i = 0; i < 1000; i++) {
        sink += temporary(i) + lateConstant(i) + lateLoad(cell) + lateTarget(i) + tail(i) + invariant(cell, 40);
        sink += unknownClass(cell, 40) + guarded(i & 1, 40) + counted(numbers, 40) + choice(i) + field(cell, i);
        sink += fresh(cell).value + division(i) + rotation(i);
        twoSections(cell);
        askedTwice(i % 2 * 1000);
    }
}
}
