// compiles: JitLoaderCopy::copy
// unrecorded: HotSpot lets the copy share the classes of the original
/** A class loader that compiled code clones does not share the VM's half of the original. */
public final class JitLoaderCopy extends ClassLoader implements Cloneable {
    JitLoaderCopy copy() throws CloneNotSupportedException { return (JitLoaderCopy) clone(); }

    public static void main(String[] arguments) throws Exception {
        JitLoaderCopy original = new JitLoaderCopy();
        Class.forName("JitLoaderCopy", false, original);
        JitLoaderCopy copy = null;
        for (int i = 0; i < 1000; i++) copy = original.copy();
        System.out.println(original.findLoadedClass("JitLoaderCopy") + " " + copy.findLoadedClass("JitLoaderCopy"));
    }
}
