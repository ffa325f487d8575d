import java.util.function.LongSupplier;

/** {@code Once NAME} sets a workload up, does one iteration, and prints its checksum. */
public final class Once {
    public static void main(String[] args) throws ReflectiveOperationException {
        System.out.println(((LongSupplier) Class.forName(args[0]).getConstructor().newInstance()).getAsLong());
    }
}
