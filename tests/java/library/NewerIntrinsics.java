// jdk: 21
import static java.nio.charset.StandardCharsets.*;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.*;

/** Like Intrinsics, for the leaves that only JDK 21 and later have, or whose methods mean something else there. */
public class NewerIntrinsics extends Intrinsics {
    static final long[] EDGES = {
        0, 1, -1, 7, Integer.MIN_VALUE, Integer.MAX_VALUE, 0xffff_ffffL, Long.MIN_VALUE, Long.MAX_VALUE};

    /** One odd character, so that compressing, counting and searching stop at every position. */
    static void text(int length, int position, char odd) {
        char[] chars = chars(length, "abc");
        chars[position] = odd;
        String text = new String(chars);
        same("compress", chars, text.toCharArray());
        same("compress a part", new String(chars, 0, position), text.substring(0, position));
        same("count positives", text, new String(text.getBytes(UTF_8), UTF_8));
        same("search", all(position, -1, -1, position),
             all(text.indexOf(odd), text.indexOf(odd, 0, position), text.indexOf(odd, position + 1),
                 text.indexOf(odd, -5)));
    }

    static void hashes(int length) {
        byte[] bytes = bytes(length);
        short[] shorts = new short[length];
        int ofShorts = 1, ofTail = 1;
        for (int i = 0; i < length; i++) ofShorts = 31 * ofShorts + (shorts[i] = (short) random.nextInt());
        same("shorts", ofShorts, Arrays.hashCode(shorts));
        for (int i = length - 1; i >= length / 3; i--) ofTail = 31 * ofTail + bytes[i];
        same("a range", ofTail, ByteBuffer.wrap(bytes).position(length / 3).hashCode());
        BigInteger number = new BigInteger(1, bytes);
        int ofWords = 0;
        for (int i = (number.bitLength() + 31) / 32 - 1; i >= 0; i--)
            ofWords = 31 * ofWords + number.shiftRight(32 * i).intValue();
        same("ints", ofWords, number.hashCode());
    }

    static BigInteger unsigned(long value) { return BigInteger.valueOf(value).mod(BigInteger.ONE.shiftLeft(64)); }

    static void wholeNumbers(long x, long y) {
        long compressed = 0, expanded = 0;
        for (int bit = 0, taken = 0; bit < 64; bit++) {
            if ((y >>> bit & 1) == 0) continue;
            compressed |= (x >>> bit & 1) << taken;
            expanded |= (x >>> taken++ & 1) << bit;
        }
        int i = (int) x, j = (int) y;
        long wideI = i & 0xffff_ffffL, wideJ = j & 0xffff_ffffL;
        same("bits", all(compressed, expanded, (int) Long.compress(wideI, wideJ), (int) expanded),
             all(Long.compress(x, y), Long.expand(x, y), Integer.compress(i, j), Integer.expand(i, j)));
        same("order", all(unsigned(x).compareTo(unsigned(y)), Long.compare(wideI, wideJ)),
             all(Long.compareUnsigned(x, y), Integer.compareUnsigned(i, j)));
        if (j == 0) return;
        BigInteger[] divided = unsigned(x).divideAndRemainder(unsigned(y));
        same("division",
             all(divided[0].longValue(), divided[1].longValue(), (int) (wideI / wideJ), (int) (wideI % wideJ)),
             all(Long.divideUnsigned(x, y), Long.remainderUnsigned(x, y), Integer.divideUnsigned(i, j),
                 Integer.remainderUnsigned(i, j)));
    }

    /** Every half, and the floats at and around the middle between it and the next. */
    static int halves() {
        int hash = 0;
        for (int bits = Short.MIN_VALUE; bits <= Short.MAX_VALUE; bits++) {
            float value = Float.float16ToFloat((short) bits),
                  middle = (value + Float.float16ToFloat((short) (bits + 1))) / 2;
            hash = 31 * hash + Float.floatToIntBits(value);
            if (Float.isNaN(middle)) continue;
            for (float each : new float[] {value, Math.nextDown(middle), middle, Math.nextUp(middle)}) {
                hash = 31 * hash + Float.floatToFloat16(each);
            }
        }
        return hash;
    }

    public static void main(String[] args) throws Throwable {
        section("text", () -> {
            for (int length = 1; length <= 36; length++) {
                for (int position = 0; position < length; position++) {
                    for (char odd : "\u007f\u0080\u0100\u8061".toCharArray()) text(length, position, odd);
                }
            }
        });
        section("hashes", () -> {
            for (int length : LENGTHS) hashes(length);
        });
        section("whole numbers", () -> {
            for (long x : EDGES) {
                for (long y : EDGES) wholeNumbers(x, y);
            }
            for (int i = 0; i < 500; i++) wholeNumbers(random.nextLong(), random.nextLong() >> i);
        });
        show("an int by zero", () -> Integer.divideUnsigned(1, 0));
        show("a long by zero", () -> Long.remainderUnsigned(1, 0));
        show("halves", NewerIntrinsics::halves);
        show("beyond halves",
             () -> all(Float.floatToFloat16(1e9f), Float.floatToFloat16(-1e-20f), Float.floatToFloat16(Float.NaN)));
    }
}
