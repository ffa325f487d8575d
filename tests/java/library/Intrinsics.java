// flags: --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.math=ALL-UNNAMED
// also: collect deopt large young
import static java.nio.charset.StandardCharsets.*;

import java.lang.ref.*;
import java.lang.reflect.*;
import java.math.*;
import java.nio.*;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.util.*;
import java.util.zip.*;

/**
 * Compares the methods that leaf functions stand in for with plain loops, over lengths on both sides of every vector
 * width. Where a plain loop would be the whole algorithm, the recorded output is the reference.
 */
public class Intrinsics extends Check {
    static final int[] LENGTHS = {0,  1,  2,  3,  4,  5,  7,  8,   9,   15,  16, 17,
                                  31, 32, 33, 63, 64, 65, 96, 127, 128, 129, 300};
    static final Random random = new Random(1);
    static int compared;

    static void same(String what, Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) {
            throw new AssertionError(what + ": " + Arrays.deepToString(all(expected, actual)));
        }
        compared++;
    }

    static void section(String name, Action action) throws Throwable {
        compared = 0;
        action.run();
        System.out.println(name + ": " + compared + " agree");
    }

    static char[] chars(int length, String alphabet) {
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) chars[i] = alphabet.charAt(random.nextInt(alphabet.length()));
        return chars;
    }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    static boolean occursAt(char[] text, char[] pattern, int at) {
        if (at < 0 || at + pattern.length > text.length) return false;
        for (int i = 0; i < pattern.length; i++)
            if (text[at + i] != pattern[i]) return false;
        return true;
    }

    static int find(char[] text, char[] pattern, int from, int step) {
        int at = step > 0 ? Math.max(from, 0) : Math.min(from, text.length - 1);
        for (; at >= 0 && at < text.length; at += step)
            if (occursAt(text, pattern, at)) return at;
        return -1;
    }

    static void string(char[] text, String alphabet) {
        String string = new String(text);
        StringBuilder builder = new StringBuilder();
        int hash = 0;
        for (int i = 0; i < text.length; i++) {
            hash = 31 * hash + string.charAt(i);
            if (i % 3 == 0) builder.append(String.valueOf(text[i]));
            if (i % 3 != 0) builder.append(text[i]);
        }
        same("chars", all(text, text, text.length),
             all(string.toCharArray(), builder.toString().toCharArray(), string.length()));
        same("hash", all(hash, hash), all(string.hashCode(), string.hashCode()));
        same("equals", all(true, false, false),
             all(string.equals(new String(text)), string.equals(text), string.equals(null)));
        same("longer", all(false, -1), all(string.equals(string + 'a'), string.compareTo(string + 'a')));
        same("widened", string, ("\u20ac" + string).substring(1));
        for (int at : new int[] {-1, 0, 1, text.length / 2, text.length - 2, text.length - 1, text.length}) {
            for (char c : new char[] {alphabet.charAt(0), '\0', 'z', '\u6162'}) {
                same("indexOf", find(text, new char[] {c}, at, 1), string.indexOf(c, at));
                same("lastIndexOf", find(text, new char[] {c}, at, -1), string.lastIndexOf(c, at));
            }
            for (char[] pattern : new char[][] {chars(1, alphabet), chars(2, "ab"), chars(4, alphabet)}) {
                same("search", find(text, pattern, at, 1), string.indexOf(new String(pattern), at));
                same("startsWith", occursAt(text, pattern, at), string.startsWith(new String(pattern), at));
            }
            if (at < 0 || at >= text.length) continue;
            char[] tail = Arrays.copyOfRange(text, at, text.length);
            same("tail", all(find(text, tail, 0, 1), true),
                 all(string.indexOf(new String(tail)), string.endsWith(new String(tail))));
            for (char c : new char[] {'z', '\u00ff', '\u0100'}) {
                char[] changed = text.clone();
                changed[at] = c;
                String other = new String(changed);
                same("differs", all(false, text[at] - c, false),
                     all(string.equals(other), string.compareTo(other), string.startsWith(other)));
                if (at == text.length - 1 || at == text.length / 2) encodings(changed, other);
            }
        }
    }

    static void encodings(char[] text, String string) {
        for (Charset charset : new Charset[] {US_ASCII, ISO_8859_1}) {
            byte[] expected = new byte[text.length];
            for (int i = 0; i < text.length; i++)
                expected[i] = (byte) (text[i] < (charset == US_ASCII ? 128 : 256) ? text[i] : '?');
            ByteBuffer encoded = charset.encode(CharBuffer.wrap(text));
            same("encode", all(expected, expected),
                 all(string.getBytes(charset), Arrays.copyOf(encoded.array(), encoded.limit())));
        }
        same("UTF-8", text, new String(string.getBytes(UTF_8), UTF_8).toCharArray());
    }

    static Object[] boxed(Object array) {
        Object[] elements = new Object[Array.getLength(array)];
        for (int i = 0; i < elements.length; i++) elements[i] = Array.get(array, i);
        return elements;
    }

    /** `value` gives elements of the type; different numbers give different ones. */
    static void array(Class<?> type, int length, java.util.function.IntFunction<Object> value) throws Exception {
        Class<?> parameter = type.isPrimitive() ? type : Object.class;
        Object array = Array.newInstance(type, length + 3);
        for (int i = 0; i < length + 3; i++) Array.set(array, i, value.apply(i * 37 - 99));
        for (int[] move : new int[][] {{0, 1}, {3, 0}}) {
            Object[] before = boxed(array), expected = boxed(array);
            for (int i = 0; i < length; i++) expected[move[1] + i] = before[move[0] + i];
            System.arraycopy(array, move[0], array, move[1], length);
            same("copy", expected, boxed(array));
        }
        Object[] expected = boxed(array);
        Object filler = value.apply(length % 2 == 0 ? -1 : 0x1234567);
        for (int i = 1; i <= length; i++) expected[i] = filler;
        switch (parameter.getSimpleName()) {
            case "boolean" -> Arrays.fill((boolean[]) array, 1, length + 1, (Boolean) filler);
            case "byte" -> Arrays.fill((byte[]) array, 1, length + 1, (Byte) filler);
            case "short" -> Arrays.fill((short[]) array, 1, length + 1, (Short) filler);
            case "float" -> Arrays.fill((float[]) array, 1, length + 1, (Float) filler);
            case "long" -> Arrays.fill((long[]) array, 1, length + 1, (Long) filler);
            default -> Arrays.fill((Object[]) array, 1, length + 1, filler);
        }
        same("fill", expected, boxed(array));
    }

    static void comparisons(int length) {
        byte[] bytes = bytes(length);
        char[] chars = chars(length, "a\uffff\u8000");
        int[] ints = random.ints(length).toArray();
        long[] longs = random.longs(length).toArray();
        int byteHash = 1, charHash = 1, intHash = 1;
        for (int i = 0; i < length; i++) {
            byteHash = 31 * byteHash + bytes[i];
            charHash = 31 * charHash + chars[i];
            intHash = 31 * intHash + ints[i];
        }
        same("hash", all(byteHash, charHash, intHash),
             all(Arrays.hashCode(bytes), Arrays.hashCode(chars), Arrays.hashCode(ints)));
        for (int at : new int[] {-1, 1, length / 2, length - 1}) {
            if (at >= length) continue;
            byte[] bytes2 = bytes.clone();
            char[] chars2 = chars.clone();
            int[] ints2 = ints.clone();
            long[] longs2 = longs.clone();
            if (at >= 0) {
                bytes2[at]++;
                chars2[at] ^= 0x100;
                ints2[at] ^= 1 << 31;
                longs2[at] ^= 1L << 63;
            }
            same("mismatch", all(at, at, at, at),
                 all(Arrays.mismatch(bytes, bytes2), Arrays.mismatch(chars, chars2), Arrays.mismatch(ints, ints2),
                     Arrays.mismatch(longs, longs2)));
            same("equals", all(at < 0, at < 0, at < 0, at < 0),
                 all(Arrays.equals(bytes, bytes2), Arrays.equals(chars, chars2), Arrays.equals(ints, ints2),
                     Arrays.equals(longs, longs2)));
            same("direct", at, ByteBuffer.allocateDirect(length).put(bytes).flip().mismatch(ByteBuffer.wrap(bytes2)));
            if (at >= 0) same("after it", -1, Arrays.mismatch(bytes, at + 1, length, bytes2, at + 1, length));
        }
        int[] copy = new int[length];
        ByteBuffer.allocate(4 * length).order(ByteOrder.nativeOrder()).asIntBuffer().put(ints).flip().get(copy);
        same("through a view", boxed(ints), boxed(copy));
    }

    static int crc(byte[] bytes, int from, int polynomial) {
        int remainder = -1;
        for (int i = from; i < bytes.length; i++) {
            remainder ^= bytes[i] & 0xff;
            for (int bit = 0; bit < 8; bit++) remainder = (remainder >>> 1) ^ (-(remainder & 1) & polynomial);
        }
        return ~remainder;
    }

    static void checksums(byte[] bytes) {
        int sum = 1, sumOfSums = 0;
        for (int i = 1; i < bytes.length; i++)
            sumOfSums = (sumOfSums + (sum = (sum + (bytes[i] & 0xff)) % 65521)) % 65521;
        int[] expected = {crc(bytes, 1, 0xedb88320), crc(bytes, 1, 0x82f63b78), sumOfSums << 16 | sum};
        Checksum[] checksums = {new CRC32(), new CRC32C(), new Adler32()};
        for (int i = 0; i < 3; i++) {
            checksums[i].update(bytes[1]);
            checksums[i].update(bytes, 2, bytes.length - 2);
            same("checksum", expected[i], (int) checksums[i].getValue());
        }
    }

    /** By factors of one word, which BigInteger multiplies in Java. */
    static BigInteger times(BigInteger x, BigInteger y) {
        BigInteger product = BigInteger.ZERO;
        for (int shift = 0; shift < y.bitLength(); shift += 32) {
            product = product.add(
                x.multiply(BigInteger.valueOf(y.shiftRight(shift).intValue() & 0xffffffffL)).shiftLeft(shift));
        }
        return product;
    }

    static void bigIntegers(BigInteger x, BigInteger y) {
        BigInteger product = times(x, y), modulus = y.setBit(0), square = times(x, x);
        same("multiply", all(product, square, square), all(x.multiply(y), x.multiply(x), x.pow(2)));
        same("divide", all(x, y.shiftRight(1)), product.add(y.shiftRight(1)).divideAndRemainder(y));
        same("modPow", square.multiply(square).multiply(x).mod(modulus), x.modPow(BigInteger.valueOf(5), modulus));
    }

    static void numbers() {
        long bits = 0;
        for (double x :
             new double[] {0, -0.0, 0.3, -0.5, 1.5, 2.5, -2.5, 1e15 + 0.5, 1e300, 4.9e-324, 1 / 0.0, 0 / 0.0}) {
            same("round", all(StrictMath.floor(x), StrictMath.ceil(x), StrictMath.rint(x)),
                 all(Math.floor(x), Math.ceil(x), Math.rint(x)));
            for (double result : new double[] {
                     StrictMath.sin(x), StrictMath.cos(x), StrictMath.tan(x), StrictMath.asin(x), StrictMath.acos(x),
                     StrictMath.atan(x), StrictMath.log(x), StrictMath.log10(x), StrictMath.atan2(x, -3),
                     StrictMath.sinh(x), StrictMath.cosh(x), StrictMath.tanh(x), StrictMath.expm1(x),
                     StrictMath.log1p(x), Math.fma(x, 0.1, -x * 0.1), Math.fma((float) x, 0.1f, -0.25f)}) {
                bits = 31 * bits + Double.doubleToLongBits(result);
            }
        }
        System.out.println("functions: " + bits);
        same("extremes", all(-1, 1, -1L << 40, 1L),
             all(Math.min(-1, 1), Math.max(-1, 1), Math.min(1, -1L << 40), Math.max(1, -1L << 40)));
    }

    /** Calls a method of the JDK that trusts its callers. */
    static void misuse(String className, String name, Object... arguments) throws Exception {
        for (Method method : Class.forName(className).getDeclaredMethods()) {
            if (!method.getName().equals(name) || method.getParameterCount() != arguments.length) continue;
            method.setAccessible(true);
            // Enough calls for reflection to generate bytecode, whose call of the method is an ordinary one.
            for (int i = 0; i < 20; i++) {
                try {
                    throw new AssertionError(name + " returned " + method.invoke(null, arguments));
                } catch (InvocationTargetException e) {
                    same(name, true, e.getCause() instanceof RuntimeException);
                } catch (IllegalArgumentException anotherOverload) {
                    break;
                }
            }
        }
    }

    static void misuses() throws Exception {
        misuse("java.lang.StringLatin1", "equals", null, new byte[1]);
        misuse("java.lang.StringLatin1", "inflate", new byte[40], 0, new char[39], 0, 40);
        misuse("java.lang.StringLatin1", "inflate", new byte[40], -1, new char[40], 0, 40);
        misuse("java.lang.StringLatin1", "indexOf", new byte[8], 800, new byte[] {1}, 1, 0);
        misuse("java.lang.StringUTF16", "compress", new char[40], 0, new byte[40], Integer.MAX_VALUE, 40);
        misuse("java.lang.StringUTF16", "getChars", new byte[40], 0, 20, new char[19], 0);
        misuse("java.lang.StringCoding", "hasNegatives", new byte[8], 1, 8);
        misuse("java.lang.StringCoding", "implEncodeAsciiArray", new char[40], 0, new byte[39], 0, 40);
        misuse("java.math.BigInteger", "implMultiplyToLen", new int[2], 3, new int[2], 2, null);
        misuse("java.math.BigInteger", "implMulAdd", new int[4], new int[4], 1, 4, 1);
        misuse("java.math.BigInteger", "implMontgomerySquare", new int[4], new int[2], 4, 1L, new int[8]);
    }

    static void edges() throws Exception {
        Object[] mixed = {"a", null, "b", 1, "c"};
        String[] strings = {"-", "-", "-", "-", "-"};
        attemptKind("misfit", () -> System.arraycopy(mixed, 0, strings, 0, 5));
        show("copied before it", () -> Arrays.toString(strings));
        attemptKind("no array", () -> System.arraycopy("a", 0, "b", 0, 0));
        attemptKind("other primitive", () -> System.arraycopy(new int[1], 0, new float[1], 0, 0));
        attemptKind("overflowing copy", () -> System.arraycopy(mixed, 1, mixed, 0, Integer.MAX_VALUE));
        attemptKind("fill with a misfit", () -> Arrays.fill((Object[]) strings, 1));
        attemptKind("fill backwards", () -> Arrays.fill(new int[4], 3, 2, 0));
        attemptKind("fill too far", () -> Arrays.fill(new int[4], 0, 5, 0));
        attemptKind("fill null", () -> Arrays.fill((int[]) null, 0));
        hot("null arrays",
            ()
                -> all(Arrays.hashCode((int[]) null), Arrays.equals((int[]) null, null),
                       Arrays.equals(new int[0], null)));
        kind("charAt", () -> "\u20ac".charAt(1));
        kind("null prefix", () -> "a".startsWith(null));
        kind("checkIndex", () -> Objects.checkIndex(-1, -1));
        kind("cast", () -> String.class.cast(1));
        kind("length", () -> Array.getLength("a"));
        kind("holdsLock", () -> Thread.holdsLock(null));
        kind("isAssignableFrom", () -> Object.class.isAssignableFrom(null));
        for (Class<?> type : new Class<?>[] {int.class, Object.class, Comparable.class, String.class, Object[].class}) {
            hot(type.getName(),
                ()
                    -> all(type.isInstance("a"), type.isInstance(null), type.isAssignableFrom(int.class),
                           type.isAssignableFrom(String[].class), type.isArray(), type.isPrimitive(),
                           type.isInterface(), type.getSuperclass()));
        }
        synchronized (mixed) { hot("locks", () -> all(Thread.holdsLock(mixed), Thread.holdsLock(strings))); }
        Reference<Object> weak = new WeakReference<>(mixed), phantom = new PhantomReference<>(mixed, null);
        hot("refersTo",
            () -> all(weak.refersTo(mixed), weak.refersTo(null), phantom.refersTo(mixed), phantom.refersTo(strings)));
    }

    public static void main(String[] args) throws Throwable {
        section("strings", () -> {
            for (String alphabet : new String[] {"ab", "a\u00e9b", "\u6261ab"})
                for (int length : LENGTHS) string(chars(length, alphabet), alphabet);
        });
        section("arrays", () -> {
            for (int length : LENGTHS) {
                array(boolean.class, length, n -> n % 3 != 0);
                array(byte.class, length, n -> (byte) n);
                array(short.class, length, n -> (short) n);
                array(float.class, length, n -> (float) n);
                array(long.class, length, n -> n * 0x100000001L);
                array(Number.class, length, n -> n == -1 ? null : n);
                comparisons(length);
            }
        });
        section("checksums", () -> {
            for (int length : LENGTHS) checksums(bytes(length + 2));
            byte[] highest = new byte[6000];
            Arrays.fill(highest, (byte) -1);
            checksums(highest);
            for (int length : new int[] {1089, 1090, 1500}) checksums(bytes(length));
        });
        section("big integers", () -> {
            for (int bits : new int[] {33, 64, 96, 128, 700, 1024, 2500}) {
                BigInteger ones = BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
                bigIntegers(ones.clearBit(0), ones);
                for (int other : new int[] {40, 65, bits})
                    bigIntegers(new BigInteger(bits, random), new BigInteger(other, random).setBit(other - 1));
            }
        });
        for (String algorithm : new String[] {"MD2", "MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512",
                                              "SHA-512/256", "SHA3-224", "SHA3-512"}) {
            MessageDigest digest = MessageDigest.getInstance(algorithm);
            for (int length : LENGTHS) {
                digest.update(digest.digest());
                digest.update(bytes(length + 1), 1, length);
            }
            System.out.println(algorithm + ": " + HexFormat.of().formatHex(digest.digest()));
        }
        section("numbers", Intrinsics::numbers);
        section("misuses", Intrinsics::misuses);
        edges();
    }
}
