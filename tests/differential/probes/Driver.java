import java.util.function.LongSupplier;

/**
 * Runs a probe, and sums up its results, its exceptions and all that it wrote. Compiled code is retired by the first
 * guess that fails, so the driver goes through several waves: enough benign calls to have the probe compiled again,
 * then some hostile ones. The early waves are short, to leave guesses for the later ones to break.
 */
abstract class Driver extends Inputs implements LongSupplier {
    /** A little more than the threshold that differential.py sets. */
    private static final int BENIGN_CALLS = 12;
    private static final int[] HOSTILE_CALLS = {2, 2, 4, 8, 16, 16};

    static boolean hasBorrowed;

    private final long seed;
    private final int methods;
    private final long[] constants;
    private long sum;

    Driver(long seed, int methods, long... constants) {
        this.seed = seed;
        this.methods = methods;
        this.constants = constants;
    }

    /** Draws arguments for one of the probe's methods, and calls it. */
    abstract long enter(int method) throws Throwable;

    @Override
    public long getAsLong() {
        reset();
        landmarks = constants;
        longLoopsLeft = signalsLeft = 2;
        hasBorrowed = false;
        int round = 0;
        for (int hostileCalls : HOSTILE_CALLS) {
            for (int k = 0; k < BENIGN_CALLS + hostileCalls; k++, round++) {
                for (int method = methods - 1; method >= 0; method--) call(method, round, k >= BENIGN_CALLS);
            }
            mix(Opaque.digest(NODE) + Opaque.digest(INTS) + Opaque.digest(NODES));
            if (hasBorrowed && hostileCalls == HOSTILE_CALLS[1]) mix(OldObjects.takeBack());
        }
        if (hasBorrowed) mix(OldObjects.takeBack());
        return sum;
    }

    private void call(int method, int round, boolean isHostile) {
        beginCall(seed * 16 + method, round, isHostile);
        try {
            mix(enter(method));
        } catch (RuntimeException e) {
            mix(Opaque.digest(e));
            if (isHostile && round % 2 == 0) mix(Opaque.trace(e));
        } catch (Throwable e) {
            throw new AssertionError("no probe throws this", e);
        }
        for (int k = 0; k < given.size(); k++) {
            Object object = given.get(k);
            mix(Opaque.digest(object) + bit(Thread.holdsLock(object)));
        }
        mix(((si * 31L + sj) * 31 + bits(sd)) * 31 + sb + sv * 31L + bit(Thread.holdsLock(NODE)));
        mix(Opaque.digest(shared) * 31 + Opaque.digest(sunk));
        sunk = null;
        if (shared == null) shared = NODE;
        if (NODE.next == null) NODE.next = NODE;
    }

    private void mix(long value) { sum = (sum ^ sum >>> 29) * 0x9e3779b97f4a7c15L + value; }
}
