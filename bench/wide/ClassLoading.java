// classpath: h2.jar
import java.net.*;

/** Loading, verifying and linking the classes of a real library, again and again. */
public final class ClassLoading {
    private static final String[] NAMES = {"command.Parser",  "engine.Database",    "value.Value",
                                           "mvstore.MVStore", "jdbc.JdbcResultSet", "table.Table"};

    public static long verified(int scale) throws Exception {
        URL[] jar = {org.h2.Driver.class.getProtectionDomain().getCodeSource().getLocation()};
        long sum = 0;
        for (int i = 0; i < scale; i++) {
            try (URLClassLoader loader = new URLClassLoader(jar, ClassLoader.getPlatformClassLoader())) {
                for (String name : NAMES) sum += loader.loadClass("org.h2." + name).getDeclaredMethods().length;
            }
        }
        return sum;
    }

    public static long loaders(int scale) throws Exception {
        byte[] bytes = ClassLoading.class.getResourceAsStream("Reflection.class").readAllBytes();
        long sum = 0;
        for (int i = 0; i < 300 * scale; i++)
            sum += Wide.Loader.define(bytes).getConstructor().newInstance().getClass().getName().length();
        return sum;
    }
}
