import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.*;

/** Direct buffers, files and a loopback socket. */
public final class InputOutput {
    public static long directAccess(int scale) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
        long sum = 0;
        for (int i = 0; i < 1000 * scale; i++) {
            for (buffer.clear(); buffer.hasRemaining();) buffer.putInt(i);
            for (buffer.flip(); buffer.hasRemaining();) sum += buffer.getLong();
        }
        return sum;
    }

    public static long directBulk(int scale) {
        ByteBuffer buffer = ByteBuffer.allocateDirect(64);
        byte[] bytes = new byte[64];
        for (int i = 0; i < 200_000 * scale; i++) {
            bytes[i & 63]++;
            buffer.clear().put(bytes).flip().get(bytes);
        }
        return bytes[0];
    }

    public static long directAllocation(int scale) {
        long sum = 0;
        for (int i = 0; i < 20_000 * scale; i++) sum += ByteBuffer.allocateDirect(256).capacity();
        return sum;
    }

    public static long files(int scale) throws IOException {
        Path path = Files.createTempFile("wide", ".txt");
        try {
            try (Writer writer = Files.newBufferedWriter(path)) {
                for (int i = 0; i < 40_000 * scale; i++)
                    writer.append("line ").append(Integer.toString(i)).append('\n');
            }
            long sum = 0;
            try (BufferedReader reader = new BufferedReader(new FileReader(path.toFile()))) {
                for (String line; (line = reader.readLine()) != null;) sum += line.length();
            }
            try (FileChannel channel = FileChannel.open(path);
                 InputStream stream = new FileInputStream(path.toFile())) {
                ByteBuffer buffer = ByteBuffer.allocate(64);
                while (channel.read(buffer.clear()) > 0) sum += stream.read(buffer.array());
            }
            return sum;
        } finally {
            Files.delete(path);
        }
    }

    public static long socket(int scale) throws Exception {
        long[] received = new long[2];
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
             Socket client = new Socket(server.getInetAddress(), server.getLocalPort());
             Socket accepted = server.accept()) {
            Wide.inThreads(2, index -> {
                Socket socket = index == 0 ? client : accepted;
                socket.setTcpNoDelay(true);
                byte[] message = new byte[256];
                for (int i = 0; i < 1000 * scale; i++) {
                    socket.getOutputStream().write(message);
                    received[index] += socket.getInputStream().readNBytes(message, 0, message.length);
                }
            });
        }
        return received[0] + received[1];
    }
}
