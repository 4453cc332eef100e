import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;

/** Runs a number of short virtual threads, each under a name of its own, a thousand at a time. Needs JDK 21. */
public final class VirtualLoad {
    private static final int AT_A_TIME = 1000;

    private VirtualLoad() {}

    private static void run(ThreadFactory factory, int count) {
        Semaphore room = new Semaphore(AT_A_TIME);
        for (int i = 0; i < count; i++) {
            room.acquireUninterruptibly();
            factory.newThread(() -> {
                Work.spin(0);
                room.release();
            }).start();
        }
        room.acquireUninterruptibly(AT_A_TIME);
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Class<?> builderType = Class.forName("java.lang.Thread$Builder");
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        builderType.getMethod("name", String.class, long.class).invoke(builder, "request-", 0L);
        ThreadFactory factory = (ThreadFactory) builderType.getMethod("factory").invoke(builder);
        run(factory, 100_000);
        long startCpu = Meter.processCpu();
        long start = System.nanoTime();
        run(factory, Integer.parseInt(arguments[0]));
        Meter.print("elapsed", System.nanoTime() - start);
        Meter.print("cpu", Meter.processCpu() - startCpu);
    }
}
