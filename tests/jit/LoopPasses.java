import java.nio.ByteBuffer;

/** Small loops, whose graphs test_loop_passes.py reads. */
public class LoopPasses {
    int position;

    static void add(int[] to, int[] from) {
        for (int i = 0; i < to.length; i++) to[i] += from[i];
    }

    static void mask(byte[] data) {
        for (int i = 0; i < data.length; i++) data[i] = (byte) (data[i] * 2 ^ 5);
    }

    static int count(byte[] data) {
        int count = 0;
        for (byte value : data) {
            if (value == 7) count++;
        }
        return count;
    }

    static void prefixSums(int[] values) {
        for (int i = 1; i < values.length; i++) values[i] += values[i - 1];
    }

    static double total(double[] values) {
        double total = 0;
        for (double value : values) total += value;
        return total;
    }

    static void few(int[] values) {
        for (int i = 0; i < values.length; i++) values[i]++;
    }

    static void write(ByteBuffer buffer, int[] values) {
        for (int value : values) buffer.putInt(value);
    }

    void scatter(int[] values) {
        for (int i = 0; i < 50; i++) values[(position += i) & 63] = i;
    }

    static int pairs(int[] values) {
        int sum = 0;
        for (int i = 0; i < values.length; i += 2) sum ^= values[i] * values[i + 1];
        return sum;
    }

    static void bothSides(int[] values) {
        for (int i = 0; i < values.length; i++) {
            if ((i & 1) == 0) {
                values[i] = 0;
            } else {
                values[i] *= 3;
            }
        }
    }

    static int neighbours(byte[] data) {
        int sum = 0;
        for (int i = 0; i < data.length - 1; i++) sum = sum * sum + (data[i + 1] & 0xff);
        return sum;
    }

    public static void main(String[] args) {
        int[] ints = new int[100];
        byte[] bytes = new byte[100];
        for (int i = 0; i < 1000; i++) {
            add(ints, new int[100]);
            mask(bytes);
            bytes[3] = 7;
            count(bytes);
            prefixSums(ints);
            total(new double[100]);
            few(new int[3]);
            write(ByteBuffer.allocate(400), ints);
            new LoopPasses().scatter(ints);
            pairs(ints);
            bothSides(ints);
            neighbours(bytes);
        }
    }
}
