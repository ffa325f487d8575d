import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Random;
import java.util.zip.CRC32;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Big integers, checksums, digests and a cipher. */
public final class Arithmetic {
    private static final byte[] DATA = new byte[16384];

    static { new Random(1).nextBytes(DATA); }

    public static long bigIntegers(int scale) {
        Random random = new Random(2);
        BigInteger x = new BigInteger(2000, random), y = new BigInteger(1500, random);
        long sum = 0;
        for (int i = 0; i < 1000 * scale; i++) sum += x.multiply(x = x.add(y)).divide(y).shiftLeft(7).intValue();
        return sum + x.pow(20).toString().hashCode();
    }

    public static long modPow(int scale) {
        Random random = new Random(3);
        BigInteger modulus = new BigInteger(2048, random).setBit(0), x = new BigInteger(2048, random);
        for (int i = 0; i < scale; i++) x = x.modPow(x, modulus);
        return x.longValue();
    }

    public static long crc32(int scale) {
        CRC32 crc = new CRC32();
        for (int i = 0; i < 20_000 * scale; i++) crc.update(DATA, 0, i % DATA.length);
        return crc.getValue();
    }

    public static long sha256(int scale) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        for (int i = 0; i < 200 * scale; i++) digest.update(DATA);
        return new BigInteger(digest.digest()).longValue();
    }

    public static long aesGcm(int scale) throws Exception {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        SecretKeySpec key = new SecretKeySpec(DATA, 0, 16, "AES");
        long sum = 0;
        for (int i = 0; i < 50 * scale; i++) {
            cipher.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, DATA, i, 12));
            sum += cipher.doFinal(DATA)[DATA.length];
        }
        return sum;
    }
}
