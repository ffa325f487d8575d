import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Random;
import java.util.function.LongSupplier;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Bulk ciphers on 4 KB records: AES-128 decryption in CBC mode, then ChaCha20. */
public final class IdiomCiphers implements LongSupplier {
    private static final int LENGTH = 4_096;
    private static final int RECORDS = 1_500;

    private final byte[] original = new byte[LENGTH];
    private final byte[] scratch = new byte[LENGTH];
    private final SecretKeySpec streamKey;
    private final Cipher aes;

    public IdiomCiphers() throws GeneralSecurityException {
        Random random = new Random(313);
        random.nextBytes(original);
        streamKey = new SecretKeySpec(randomBytes(random, 32), "ChaCha20");
        aes = Cipher.getInstance("AES/CBC/NoPadding");
        aes.init(Cipher.DECRYPT_MODE, new SecretKeySpec(randomBytes(random, 16), "AES"),
                 new IvParameterSpec(randomBytes(random, 16)));
    }

    @Override
    public long getAsLong() {
        try {
            // A ChaCha20 cipher refuses to start again with the same key and nonce, so take a new one.
            Cipher chaCha = Cipher.getInstance("ChaCha20");
            chaCha.init(Cipher.ENCRYPT_MODE, streamKey, new ChaCha20ParameterSpec(new byte[12], 1));
            byte[] data = original.clone();
            for (int i = 0; i < RECORDS; i++) {
                transcode(aes, chaCha, data, scratch);
            }
            return Arrays.hashCode(data);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void transcode(Cipher aes, Cipher chaCha, byte[] data, byte[] scratch)
        throws GeneralSecurityException {
        aes.doFinal(data, 0, data.length, scratch);
        chaCha.update(scratch, 0, scratch.length, data);
    }

    private static byte[] randomBytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
