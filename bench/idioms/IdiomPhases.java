import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;

/** A request handler that meets nineteen modes one after another during the set-up and then stays in the first. */
public final class IdiomPhases implements LongSupplier {
    private static final int MODES = 19;
    private static final int ITERATIONS_PER_MODE = 4;
    private static final int LENGTH = 40;
    private static final int REQUESTS = 150_000;

    private final int[] payload = new int[LENGTH];
    private final List<Step> rejected = new ArrayList<>();
    private int currentMode;

    public IdiomPhases() {
        Random random = new Random(322);
        Arrays.setAll(payload, i -> random.nextInt(1_000));
        for (currentMode = 0; currentMode < MODES; currentMode++) {
            for (int i = 0; i < ITERATIONS_PER_MODE; i++) {
                payload[currentMode] ^= (int) getAsLong() & 0xff;
            }
        }
        currentMode = 0;
    }

    @Override
    public long getAsLong() {
        long sum = 0;
        for (int request = 0; request < REQUESTS; request++) {
            sum = sum * 31 + handle(payload, request, currentMode, rejected);
        }
        return sum + rejected.size();
    }

    private static int handle(int[] payload, int request, int mode, List<Step> rejected) {
        int total = request;
        if (mode == 1) {
            total = request + 17;
        } else if (mode == 2) {
            total = request * 3;
        } else if (mode == 3) {
            total = request >> 1;
        } else if (mode == 4) {
            total = request ^ 0x55;
        } else if (mode == 5) {
            total = request | 0x100;
        } else if (mode == 6) {
            total = request & 0xfff;
        } else if (mode == 7) {
            total = -request;
        } else if (mode == 8) {
            total = ~request;
        } else if (mode == 9) {
            total = request << 2;
        } else if (mode == 10) {
            total = request % 7;
        } else if (mode == 11) {
            total = request / 5;
        } else if (mode == 12) {
            total = request * request;
        } else if (mode == 13) {
            total = request - 1_000;
        } else if (mode == 14) {
            total = request >>> 3;
        } else if (mode == 15) {
            total = request + payload.length;
        } else if (mode == 16) {
            total = request ^ (request >> 4);
        } else if (mode == 17) {
            total = request & (request - 1);
        } else if (mode == 18) {
            total = request * 9 + 1;
        }
        for (int value : payload) {
            Step step = new Step(value, total);
            if (value < 0) {
                rejected.add(step);
            }
            total = step.after();
        }
        return total;
    }

    private record Step(int value, int before) {
        int after() { return (before ^ value) + 1; }
    }
}
