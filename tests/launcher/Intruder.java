import java.util.concurrent.CountDownLatch;

/** Loads the library that the property names, and has it do what the argument says. Can be the system class loader. */
public class Intruder extends ClassLoader {
    static double one = 1;
    static int[] none;

    static { System.load(System.getProperty("library")); }

    public Intruder(ClassLoader parent) { super(parent); }

    static native void takeFaults(boolean withSigaction);
    static native void fault();
    static native void roundDownwards();
    static native void lookUp();
    static native void callAtExit();

    static int recurse() { return recurse() + 1; }

    static void faultInJava() {
        try {
            none[0]++;
        } catch (NullPointerException e) {
            try {
                recurse();
            } catch (StackOverflowError error) {
                System.out.println("caught both");
            }
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "sigaction", "signal" -> {
                takeFaults(args[0].equals("sigaction"));
                faultInJava();
                fault();
                System.out.println("recovered");
            }
            case "overflow" -> faultInJava();
            case "crash" -> fault();
            case "round" -> {
                roundDownwards();
                System.out.println(one / 10);
            }
            case "exit" -> {
                CountDownLatch isBusy = new CountDownLatch(1);
                new Thread(() -> {
                    for (;; isBusy.countDown()) lookUp();
                }).start();
                isBusy.await();
                callAtExit();
                System.exit(4);
            }
            default -> throw new IllegalArgumentException(args[0]);
        }
    }
}
