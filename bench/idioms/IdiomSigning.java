import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Random;
import java.util.function.LongSupplier;

/** The arithmetic of signing: SHA-512 over a document, then BigInteger.modPow with a 1024-bit modulus. */
public final class IdiomSigning implements LongSupplier {
    private static final int BITS = 1_024;
    private static final int CHUNK = 4_096;
    private static final int CHUNKS = 48;
    private static final int DOCUMENTS = 6;

    private final byte[] document = new byte[CHUNK * CHUNKS];
    private final MessageDigest sha512 = MessageDigest.getInstance("SHA-512");
    private final BigInteger modulus;
    private final BigInteger exponent;

    public IdiomSigning() throws GeneralSecurityException {
        Random random = new Random(314);
        random.nextBytes(document);
        modulus = randomNumber(random).setBit(BITS - 1).setBit(0);
        exponent = randomNumber(random);
    }

    @Override
    public long getAsLong() {
        BigInteger signature = BigInteger.ONE;
        for (int i = 0; i < DOCUMENTS; i++) {
            byte[] hash = hash(sha512, signature.toByteArray(), document);
            signature = new BigInteger(1, hash).modPow(exponent, modulus);
        }
        return signature.longValue();
    }

    private static byte[] hash(MessageDigest digest, byte[] prefix, byte[] document) {
        digest.update(prefix);
        for (int offset = 0; offset < document.length; offset += CHUNK) {
            digest.update(document, offset, CHUNK);
        }
        return digest.digest();
    }

    private static BigInteger randomNumber(Random random) {
        byte[] magnitude = new byte[BITS / 8];
        random.nextBytes(magnitude);
        return new BigInteger(1, magnitude);
    }
}
