// flags: -XX:CompileCommand=dontinline,*::opaque*
// also: deopt
/** Objects that are made on some paths only, meet in phis or go round loops. Each must keep its identity. */
public class PartialEscapes extends Trials {
    public static void main(String[] args) { run(PartialEscapes.class); }

    static class Cell {
        int value;
        Cell next;
        Cell(int value) { this.value = value; }
        public String toString() { return value + (next == null ? "" : next == this ? " itself" : " " + next); }
    }
    static Cell published;
    static int count;
    static int opaqueBump(Cell cell) { return ++cell.value; }
    static int opaqueNumber(int x) { return x; }
    static boolean opaqueHolds(Object lock) { return Thread.holdsLock(lock); }
    static Cell opaqueCell(int x) { return published = new Cell(x); }

    public static int madeWithItsLatestFields(int x) {
        Cell c = new Cell(x);
        c.value += 3;
        return (x & 7) == 0 ? opaqueBump(c) + c.value : c.value;
    }
    public static int madeAfterAnEffect(int x) {
        Cell c = new Cell(x);
        int before = count++;
        if ((x & 7) == 0) return opaqueNumber(count - before) + opaqueBump(c);
        return c.value;
    }
    public static int madeOnceForTwoUses(int x) {
        Cell c = new Cell(x);
        if ((x & 3) != 0) return c.value;
        if ((x & 4) == 0) opaqueBump(c);
        return opaqueBump(c);
    }
    public static int madeOnceForALoop(int x) {
        Cell c = new Cell(x);
        if ((x & 7) != 0) return c.value;
        for (int i = 0; i < 4; i++) {
            if (i != 1) opaqueBump(c);
        }
        return c.value;
    }
    public static int readAfterItMayBeMade(int x) {
        Cell c = new Cell(x);
        if ((x & 7) == 0) opaqueBump(c);
        count++;
        return c.value;
    }
    public static int readAfterItMayHaveChanged(int x) {
        Cell c = new Cell(x), other = opaqueCell(0);
        if ((x & 7) == 0) published = c;
        int before = c.value;
        published.value++;
        return before * 31 + c.value + other.value;
    }
    public static int madeWithACycle(int x) {
        Cell a = new Cell(x), b = new Cell(1);
        a.next = b;
        b.next = a;
        if ((x & 7) != 0) return a.next.value + b.next.value;
        published = a;
        return opaqueBump(published.next.next) + a.value + (published.next == b ? 1 : 0);
    }
    public static int madeWhileLocked(int x) {
        Cell c = new Cell(x);
        synchronized (c) { return (x & 7) == 0 && opaqueHolds(c) ? -1 : c.value; }
    }
    public static int comparedWithOthers(int x) {
        Cell a = new Cell(x), b = new Cell(x), holder = new Cell(0);
        holder.next = a;
        opaqueNumber(x);
        return (holder.next == a ? 1 : 0) + (holder.next == b ? 2 : 0) + (a == published ? 4 : 0);
    }
    public static int phiWhoseInputLivesOn(int x) {
        Cell first = new Cell(x), chosen = (x & 1) == 0 ? first : new Cell(5);
        chosen.value++;
        return first.value * 31 + chosen.value + (first == chosen ? 1 : 0);
    }
    static final Cell SHARED = new Cell(7);
    public static int phiOfAnOldObject(int x) {
        Cell c = (x & 1) == 0 ? new Cell(x) : SHARED;
        int before = c.value;
        SHARED.value = x;
        return before * 31 + ((x & 2) == 0 ? c.value : 0);
    }
    public static Object exitWithAnOldObject(int x, boolean rare) {
        Cell c = x % 2 == WARM % 2 ? SHARED : new Cell(x);
        count += c.value;
        return rare ? c == SHARED : null;
    }
    public static int twoPhisOfOneObject(int x) {
        Cell a = new Cell(1), b = new Cell(2);
        if ((x & 1) == 0) b = a = new Cell(x);
        a.value++;
        return a.value * 31 + b.value;
    }
    public static int objectsSwapInALoop(int x) {
        Cell a = new Cell(x), b = new Cell(1);
        for (int i = 0; i < (x & 7); i++) {
            Cell old = a;
            a = b;
            b = old;
            a.value += i;
        }
        return a.value * 31 + b.value;
    }
    public static Object listBuiltInALoop(int x) {
        Cell head = new Cell(x);
        head.next = head;
        for (int i = 0; i < (x & 3); i++) {
            Cell cell = new Cell(i);
            cell.next = head;
            head = cell;
        }
        return head.toString();
    }
    public static int loopThatMayNotRun(int x) {
        Cell start = opaqueCell(x), c = start;
        for (int i = 0; i < (x & 31); i++) c = new Cell(c.value + i);
        return opaqueBump(c) + (c == published ? 1 : 0);
    }
    public static int boxesRoundALoop(int x) {
        Integer sum = x & 255;
        for (int i = 0; i < (x & 7); i++) sum -= i;
        return sum + (sum == Integer.valueOf(sum) ? 1000 : 0);
    }

    // In the rest, the rare branch is an exit. x is WARM when it is taken.

    static Object madeOnOnePath(int x, boolean publishes, boolean rare) {
        Cell c = new Cell(x), holder = new Cell(0);
        holder.next = c;
        if (publishes) opaqueBump(published = c);
        return rare ? new Object[] {holder, c == published, holder.next == c} : null;
    }
    public static Object exitAfterItWasMade(int x, boolean rare) { return madeOnOnePath(x, x % 4 == WARM % 4, rare); }
    public static Object exitAfterItWasNot(int x, boolean rare) {
        return madeOnOnePath(x, x % 4 != WARM % 4 && x % 3 == 0, rare);
    }
    public static Object exitWhereItIsMade(int x, boolean rare) {
        Cell c = new Cell(x), holder = new Cell(0);
        holder.next = c;
        if (x % 4 != WARM % 4) return null;
        opaqueBump(published = c);
        synchronized (holder) {
            return rare ? new Object[] {holder, holder.next == published, opaqueHolds(holder)} : null;
        }
    }
    public static Object exitWithTheObjectOfAPhi(int x, boolean rare) {
        Cell c = new Cell(x);
        for (int i = 0; i < 5; i++) {
            c = (i & 1) == 0 ? new Cell(c.value + i) : new Cell(c.value * 2);
            if (opaqueNumber(rare ? 3 : -1) == i) return c;
        }
        return null;
    }
}
