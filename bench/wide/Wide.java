import java.lang.reflect.Method;

/** Runs one job, {@code Wide CLASS.METHOD}. A job takes a scale, does that much work, and returns a checksum. */
public final class Wide {
    interface Task {
        void run(int index) throws Exception;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        String[] names = args[0].split("\\.");
        Method job = Class.forName(names[0]).getMethod(names[1], int.class);
        for (int warmUp = 0; warmUp < 3; warmUp++) job.invoke(null, 1);
        time("small", job, 1);
        System.out.println("checksum=" + time("large", job, 10));
    }

    private static Object time(String label, Method job, int scale) throws ReflectiveOperationException {
        long cpuBefore = cpuMillis();
        long start = System.nanoTime();
        Object checksum = job.invoke(null, scale);
        double millis = (System.nanoTime() - start) / 1e6;
        long cpu = cpuMillis() - cpuBefore;
        System.out.println(
            new StringBuilder(label).append("_wall=").append(millis).append(' ').append(label).append("_cpu=").append(
                cpu));
        return checksum;
    }

    private static long cpuMillis() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis();
    }

    /** Runs the task in that many threads at once, and waits for them. */
    static void inThreads(int count, Task task) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) {
            int index = i;
            threads[i] = new Thread(() -> {
                try {
                    task.run(index);
                } catch (Exception e) {
                    e.printStackTrace();
                    System.exit(1);
                }
            });
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
    }

    /** Defines classes, each in a loader of its own. */
    static final class Loader extends ClassLoader {
        static Class<?> define(byte[] bytes) { return new Loader().defineClass(null, bytes, 0, bytes.length); }
    }
}
