import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;

/**
 * Chains, named as in Chains, that need JDK 21: virtual threads that resume deep in their stack, and calls through
 * the foreign function interface and back. Arguments: milliseconds of CPU, then "virtual" or "foreign".
 */
public final class Modern {
    private static final int ELEMENTS = 2000;
    static volatile long sink;
    private static volatile boolean done;

    private Modern() {}

    static void run_virtual() {
        while (!done) {
            run_virtual_a(3);
        }
    }

    static void run_virtual_a(int n) {
        run_virtual_a_b(n, 1, 2, 3, 4, 5, 6, 7, 8);
        sink++;
    }

    static void run_virtual_a_b(int a, int b, int c, int d, int e, int f, int g, int h, int i) {
        run_virtual_a_b_c(a + b + c + d + e + f + g + h + i);
        sink++;
    }

    /** Too deep for the JVM to bring back all at once. */
    static void run_virtual_a_b_c(int n) {
        descend(150);
        sink += n;
    }

    static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
        } else {
            run_virtual_a_b_c_d();
        }
        sink++;
    }

    static void run_virtual_a_b_c_d() {
        for (int i = 0; i < 5; i++) {
            Thread.yield();
            run_virtual_a_b_c_d_spin();
        }
    }

    static void run_virtual_a_b_c_d_spin() {
        long x = sink | 1;
        for (int i = 0; i < 20_000; i++) {
            x = x * 6364136223846793005L + (x >>> 29);
        }
        sink = x + new byte[4096].length;
    }

    static int run_foreign_compare(MemorySegment a, MemorySegment b) {
        return Integer.compare(a.get(ValueLayout.JAVA_INT, 0), b.get(ValueLayout.JAVA_INT, 0));
    }

    static void run_foreign() throws Throwable {
        Linker linker = Linker.nativeLinker();
        MethodHandle qsort = linker.downcallHandle(linker.defaultLookup().find("qsort").orElseThrow(),
                FunctionDescriptor.ofVoid(ValueLayout.ADDRESS, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.ADDRESS));
        var element = ValueLayout.ADDRESS.withTargetLayout(ValueLayout.JAVA_INT);
        MemorySegment compare = linker.upcallStub(
                MethodHandles.lookup().findStatic(Modern.class, "run_foreign_compare",
                        MethodType.methodType(int.class, MemorySegment.class, MemorySegment.class)),
                FunctionDescriptor.of(ValueLayout.JAVA_INT, element, element), Arena.global());
        MemorySegment numbers = Arena.global().allocate(4L * ELEMENTS, 4);
        while (!done) {
            for (int i = 0; i < ELEMENTS; i++) {
                numbers.setAtIndex(ValueLayout.JAVA_INT, i, i * 1_103_515_245);
            }
            qsort.invokeExact(numbers, (long) ELEMENTS, 4L, compare);
        }
    }

    static void run() {
        try {
            if (Thread.currentThread().isVirtual()) {
                run_virtual();
            } else {
                run_foreign();
            }
        } catch (Throwable e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    private static long cpuNanos() {
        var threads = ManagementFactory.getThreadMXBean();
        long sum = 0;
        for (long id : threads.getAllThreadIds()) {
            sum += id == Thread.currentThread().threadId() ? 0 : Math.max(0, threads.getThreadCpuTime(id));
        }
        return sum;
    }

    public static void main(String[] arguments) throws InterruptedException {
        long end = cpuNanos() + Long.parseLong(arguments[0]) * 1_000_000;
        if (arguments[1].equals("virtual")) {
            for (int i = 0; i < 8; i++) {
                Thread.startVirtualThread(Modern::run);
            }
        } else {
            Thread.ofPlatform().start(Modern::run);
        }
        while (cpuNanos() < end) {
            Thread.sleep(20);
        }
        done = true;
    }
}
