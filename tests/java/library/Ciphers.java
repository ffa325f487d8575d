import java.security.GeneralSecurityException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Random;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The ciphers that leaf functions stand in for, fed in uneven pieces. The recorded output is the reference. */
public class Ciphers {
    static final Random random = new Random(1);

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    static Cipher start(String name, int direction, SecretKeySpec key, byte[] start) throws GeneralSecurityException {
        AlgorithmParameterSpec parameters = new IvParameterSpec(start);
        if (name.contains("GCM")) parameters = new GCMParameterSpec(128, start);
        if (name.contains("ECB")) parameters = null;
        if (name.equals("ChaCha20")) parameters = new ChaCha20ParameterSpec(start, start[11] * 3);
        Cipher cipher = Cipher.getInstance(name);
        cipher.init(direction, key, parameters);
        if (hasTag(name)) cipher.updateAAD(start, 1, 5);
        return cipher;
    }

    static boolean hasTag(String name) { return name.contains("GCM") || name.contains("Poly1305"); }

    /** At once, within one array. */
    static byte[] shift(Cipher cipher, byte[] input, int distance) throws GeneralSecurityException {
        byte[] both = new byte[input.length + 100];
        System.arraycopy(input, 0, both, 30, input.length);
        int written = cipher.doFinal(both, 30, input.length, both, 30 + distance);
        return Arrays.copyOfRange(both, 30 + distance, 30 + distance + written);
    }

    static byte[] transform(String name, int direction, SecretKeySpec key, byte[] start, byte[] input)
        throws GeneralSecurityException {
        Cipher cipher = start(name, direction, key, start);
        byte[] output = new byte[input.length + 48];
        int read = 0, written = 0;
        for (int piece; (piece = random.nextInt(70)) < input.length - read; read += piece) {
            written += cipher.update(input, read, piece, output, written);
        }
        return Arrays.copyOf(output, written + cipher.doFinal(input, read, input.length - read, output, written));
    }

    static void test(String name, int keyBytes, int blockBytes) throws GeneralSecurityException {
        int digest = 0;
        for (int length : new int[] {0, 1, 15, 16, 17, 47, 64, 300, 2500}) {
            SecretKeySpec key = new SecretKeySpec(bytes(keyBytes), name.split("[/-]")[0]);
            byte[] start = bytes(blockBytes), plain = bytes(length);
            if (length % 2 == 0) Arrays.fill(start, length % 3, blockBytes, (byte) -1); // the counter carries at once
            if (length == 2500) start[blockBytes - 1] -= 9; // or in the middle
            byte[] secret = transform(name, Cipher.ENCRYPT_MODE, key, start, plain);
            digest = digest * 31 + Arrays.hashCode(secret);
            if (!Arrays.equals(plain, transform(name, Cipher.DECRYPT_MODE, key, start, secret))) {
                throw new AssertionError(name + " does not decrypt " + length + " bytes");
            }
            int distance = new int[] {0, -1, -21}[random.nextInt(3)];
            if (!Arrays.equals(secret, shift(start(name, Cipher.ENCRYPT_MODE, key, start), plain, distance))
                || !Arrays.equals(plain, shift(start(name, Cipher.DECRYPT_MODE, key, start), secret, distance))) {
                throw new AssertionError(name + " differs for " + length + " bytes at once");
            }
            if (!hasTag(name)) continue;
            secret[secret.length / 2] ^= 1;
            try {
                transform(name, Cipher.DECRYPT_MODE, key, start, secret);
                throw new AssertionError("a changed bit went unnoticed");
            } catch (AEADBadTagException expected) {
                digest++;
            }
        }
        System.out.println(name + " " + 8 * keyBytes + ": " + digest);
    }

    public static void main(String[] args) throws GeneralSecurityException {
        for (int keyBytes : new int[] {16, 24, 32}) {
            for (String mode :
                 new String[] {"ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding", "GCM/NoPadding"}) {
                test("AES/" + mode, keyBytes, 16);
            }
        }
        test("DES/CTR/NoPadding", 8, 8);
        test("DES/CBC/PKCS5Padding", 8, 8);
        test("ChaCha20", 32, 12);
        test("ChaCha20-Poly1305", 32, 12);
    }
}
