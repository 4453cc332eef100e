import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;

/**
 * Busy threads that print the CPU time of each of their tasks, in nanoseconds, as the JVM counts it. Each thread runs
 * many short tasks, which share a name, then a long one, then short ones again.
 *
 * <p>Arguments: threads, milliseconds of the long task, and the number of short tasks on either side of it.
 */
public final class FairShares {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final Map<String, Long> USED = new ConcurrentSkipListMap<>();

    private FairShares() {}

    private static void task(String name, long millis) {
        Thread.currentThread().setName(name);
        long before = THREADS.getCurrentThreadCpuTime();
        Work.burn(millis);
        USED.merge(name, THREADS.getCurrentThreadCpuTime() - before, Long::sum);
    }

    private static void shortTasks(int count) {
        for (int i = 0; i < count; i++) {
            task("short", 2);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        long millis = Long.parseLong(arguments[1]);
        int shortOnes = Integer.parseInt(arguments[2]);
        task("main", 1);
        List<Thread> threads = new ArrayList<>();
        for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {
            String name = "long-" + i;
            threads.add(Work.start("worker", () -> {
                shortTasks(shortOnes);
                task(name, millis);
                shortTasks(shortOnes);
            }));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        USED.forEach((name, nanos) -> System.out.println(name + " " + nanos));
    }
}
