import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.LongSupplier;

/**
 * Run FOLDER NAME...: prints the checksum of each program, which it runs in a class loader of its own. Probes are too
 * small for that to pay, and come from the class path.
 */
public class Run extends ClassLoader {
    private final String folder;

    private Run(String folder) {
        super(null);
        this.folder = folder;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String file = name.concat(".class");
        File place = new File(name.startsWith("Kit") ? System.getProperty("java.class.path") : folder, file);
        try (InputStream input = new FileInputStream(place)) {
            byte[] bytes = input.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    // Asking the parent first would cost an exception for each class.
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.startsWith("java.")) return super.loadClass(name, resolve);
        Class<?> loaded = findLoadedClass(name);
        return loaded != null ? loaded : findClass(name);
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        for (int k = 1; k < arguments.length; k++) {
            ClassLoader loader = arguments[k].startsWith("Probe") ? getSystemClassLoader() : new Run(arguments[0]);
            Object program = loader.loadClass(arguments[k]).getDeclaredConstructor().newInstance();
            System.out.println(arguments[k].concat(" ").concat(Long.toHexString(((LongSupplier) program).getAsLong())));
        }
    }
}
