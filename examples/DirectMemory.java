import java.nio.ByteBuffer;

/** Drops each direct buffer at once. Its megabyte is freed only after the collector has found the small Java object. */
public class DirectMemory {
    public static void main(String[] args) {
        try {
            for (int i = 0; i < 64; i++) ByteBuffer.allocateDirect(1 << 20);
            System.out.println("allocated 64 MB");
        } catch (OutOfMemoryError error) {
            System.out.println(error);
        }
    }
}
