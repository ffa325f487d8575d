import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Arrays of each type that are long enough for vectors, for the family of that name. Twins may be one array. */
final class Columns {
    private static final ByteBuffer NATIVE = ByteBuffer.allocateDirect(1 << 16);

    final byte[] b, twinB;
    final short[] s;
    final char[] c;
    final int[] i, twinI;
    final long[] l;
    final float[] f;
    final double[] d, twinD;
    final boolean[] z;
    final Object[] objects;
    final ByteBuffer buffer;
    final int length;
    int total;
    long wideTotal;

    /** Each array has room for an index that is up to `length` plus nine. */
    Columns(int size, int seed, boolean isDirect) {
        length = size >= 15 ? 240 + (seed & 63) : Math.abs(size % 16) * 3 + (seed & 3);
        int room = length + 10;
        b = new byte[room];
        s = new short[room];
        c = new char[room];
        i = new int[room];
        l = new long[room];
        f = new float[room];
        d = new double[room];
        z = new boolean[room];
        objects = new Object[room];
        long state = seed;
        for (int k = 0; k < room; k++) {
            state = state * 0x9e3779b97f4a7c15L + 1;
            int pick = (int) (state >>> 40);
            long value = pick % 5 == 0 ? Kit.LONGS[pick % Kit.LONGS.length]
                : pick % 5 == 1        ? Kit.INTS[pick % Kit.INTS.length]
                                       : state >> pick;
            l[k] = value;
            c[k] = (char) (s[k] = (short) (i[k] = (int) value));
            b[k] = (byte) (value >> (pick & 8));
            objects[k] = z;
            z[k] = pick % 3 == 0;
            f[k] = (float) (d[k] = pick % 7 < 2 ? Kit.DOUBLES[pick % Kit.DOUBLES.length] : value / 4.0);
        }
        boolean isOne = (seed & 48) == 0;
        twinB = isOne ? b : b.clone();
        twinI = isOne ? i : i.clone();
        twinD = isOne ? d : d.clone();
        buffer = isDirect ? NATIVE.clear().put(new byte[8 * room]).flip().slice()
                          : ByteBuffer.wrap(isOne ? b : new byte[8 * room]);
        buffer.order(ByteOrder.LITTLE_ENDIAN);
    }

    long digest() {
        long sum = total * 31L + wideTotal + buffer.position();
        for (int k = 0; k < b.length; k++) {
            sum = (((sum * 31 + b[k]) * 31 + twinB[k]) * 31 + s[k]) * 31 + c[k] + (z[k] ? 7 : 0)
                + (objects[k] == null ? 11 : 0);
            sum = (((sum * 31 + i[k]) * 31 + twinI[k]) * 31 + l[k]) * 31 + World.bits(f[k]);
            sum = (sum * 31 + World.bits(d[k])) * 31 + World.bits(twinD[k]);
        }
        byte[] bytes = new byte[buffer.capacity()];
        buffer.clear().get(bytes);
        return sum * 31 + java.util.Arrays.hashCode(bytes);
    }
}
