import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;

/**
 * Base64 against a plain loop, at every length around the vector widths. For wrong text the recorded output is the
 * reference.
 */
public class Base64Texts {
    static final String LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    static final byte UNTOUCHED = 42;
    static final Random random = new Random(1);

    static String plainly(byte[] bytes, String alphabet, boolean pads, int line, String separator) {
        StringBuilder text = new StringBuilder();
        int count = 0;
        for (int bit = 0; bit < 8 * bytes.length; bit += 6, count++) {
            if (count > 0 && count % line == 0) text.append(separator);
            int two = (bytes[bit / 8] & 0xff) << 8 | (bit / 8 + 1 < bytes.length ? bytes[bit / 8 + 1] & 0xff : 0);
            text.append(alphabet.charAt(two >> (10 - bit % 8) & 63));
        }
        return text + "=".repeat(pads ? -count & 3 : 0);
    }

    static byte[] room(int length) {
        byte[] room = new byte[length + 40];
        Arrays.fill(room, UNTOUCHED);
        return room;
    }

    /** The output starts with what is expected, and nothing after that has been written. */
    static void check(byte[] expected, byte[] output, int written) {
        byte[] whole = room(output.length - 40);
        System.arraycopy(expected, 0, whole, 0, expected.length);
        if (written != expected.length || !Arrays.equals(whole, output)) throw new AssertionError(expected.length);
    }

    static void roundTrips(Base64.Encoder encoder, Base64.Decoder decoder, String last, boolean pads, int line,
                           String separator) {
        for (int length = 0; length <= 200; length += length < 120 ? 1 : 17) {
            byte[] bytes = new byte[length];
            random.nextBytes(bytes);
            byte[] text = plainly(bytes, LETTERS + last, pads, line, separator).getBytes(ISO_8859_1);
            byte[] encoded = room(text.length), decoded = room(length);
            check(text, encoded, encoder.encode(bytes, encoded));
            check(bytes, decoded, decoder.decode(text, decoded));
            ByteBuffer shifted = ByteBuffer.allocate(length + 9).position(5).put(bytes).flip().position(5);
            if (!encoder.encode(shifted).equals(ByteBuffer.wrap(text))) throw new AssertionError("shifted");
            if (!Arrays.equals(bytes, 0, length, text, 0, decoder.decode(text, text)))
                throw new AssertionError("in place");
        }
    }

    static String outcome(Base64.Decoder decoder, byte[] text) {
        try {
            return Arrays.toString(decoder.decode(text));
        } catch (IllegalArgumentException e) {
            return e.getMessage();
        }
    }

    static void wrongTexts(String label, Base64.Decoder decoder) {
        int digest = 0;
        // Every byte in some lane, and a few in every lane.
        for (int i = 0; i < 256 + 3 * 140; i++) {
            byte[] text = LETTERS.repeat(3).substring(0, 140).getBytes(ISO_8859_1);
            text[i % 140] = (byte) (i < 256 ? i : "=\n\u00c1".charAt((i - 256) / 140));
            digest = 31 * digest + outcome(decoder, text).hashCode();
        }
        // Every ending of up to five letters, paddings and others.
        for (int i = 1; i < 2 * 243; i++) {
            String ending = Integer.toString(i, 3).substring(1).replace('1', '=').replace('2', '*');
            digest = 31 * digest + outcome(decoder, ("QUJD" + ending).getBytes(ISO_8859_1)).hashCode();
        }
        System.out.println(label + ": " + digest);
    }

    public static void main(String[] args) {
        roundTrips(Base64.getEncoder(), Base64.getDecoder(), "+/", true, 1000, "");
        roundTrips(Base64.getUrlEncoder().withoutPadding(), Base64.getUrlDecoder(), "-_", false, 1000, "");
        roundTrips(Base64.getMimeEncoder(), Base64.getMimeDecoder(), "+/", true, 76, "\r\n");
        roundTrips(Base64.getMimeEncoder(10, new byte[] {'*'}), Base64.getMimeDecoder(), "+/", true, 8, "*");
        wrongTexts("basic", Base64.getDecoder());
        wrongTexts("URL", Base64.getUrlDecoder());
        wrongTexts("MIME", Base64.getMimeDecoder());
    }
}
