import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.charset.StandardCharsets;
import java.util.function.LongUnaryOperator;

/**
 * Pulls the ground from under a stack walker. Arguments: milliseconds of CPU, then one of:
 *
 * <ul>
 *   <li>unload: classes of one shape, ChurnEven only under callEven and ChurnOddd only under callOdd, are loaded, run
 *       and unloaded, so each takes the memory of the other
 *   <li>redefine: the same two names, as methods of a class that is redefined again and again
 *   <li>overflow: recursion until the stack overflows
 *   <li>deep: spinning below as many frames as a third argument says
 * </ul>
 */
public final class Churn {
    private static final int JVMTI_ERROR_WRONG_PHASE = 112;
    static volatile long sink;

    private Churn() {}

    private static native int redefine(Class<?> type, byte[] bytes);

    private static final class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    private static byte[] renamed(String name, String from, String to) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = Churn.class.getResourceAsStream(name + ".class")) {
            for (int b = in.read(); b >= 0; b = in.read()) {
                bytes.write(b);
            }
        }
        return bytes.toString("ISO-8859-1").replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    private static LongUnaryOperator instance(Class<?> type) throws ReflectiveOperationException {
        java.lang.reflect.Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        return (LongUnaryOperator) constructor.newInstance();
    }

    static void callEven(LongUnaryOperator task) {
        sink = task.applyAsLong(300_000);
    }

    static void callOdd(LongUnaryOperator task) {
        sink = task.applyAsLong(300_000);
    }

    static void unload() throws Exception {
        callEven(instance(new Loader().define(renamed("ChurnTask", "ChurnTask", "ChurnEven"))));
        System.gc();
        callOdd(instance(new Loader().define(renamed("ChurnTask", "ChurnTask", "ChurnOddd"))));
        System.gc();
    }

    /** Only a private static method may be replaced by one of another name. */
    static void redefineTwice() throws Exception {
        check(redefine(ChurnTask.class, renamed("ChurnTask", "spinFirst", "ChurnEven")));
        callEven(new ChurnTask());
        check(redefine(ChurnTask.class, renamed("ChurnTask", "spinFirst", "ChurnOddd")));
        callOdd(new ChurnTask());
        System.gc();
    }

    private static void check(int error) {
        if (error != 0 && error != JVMTI_ERROR_WRONG_PHASE) { // a daemon thread outlives the live phase
            throw new IllegalStateException("JVMTI error " + error);
        }
    }

    static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    static void overflow() {
        try {
            sink = recurse(0);
        } catch (StackOverflowError e) {
            sink++;
        }
    }

    static void descend(int depth) {
        if (depth > 1) {
            descend(depth - 1);
        } else {
            Work.burn(50);
        }
        sink++;
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("churn");
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + Long.parseLong(arguments[0]) * 1_000_000;
        while (threads.getCurrentThreadCpuTime() < end) {
            if (arguments[1].equals("unload")) {
                unload();
            } else if (arguments[1].equals("redefine")) {
                redefineTwice();
            } else if (arguments[1].equals("overflow")) {
                overflow();
            } else {
                descend(Integer.parseInt(arguments[2]));
            }
        }
        System.out.println("unloaded " + ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
    }
}

final class ChurnTask implements LongUnaryOperator {
    private static long spinFirst(long rounds) {
        long x = 1;
        for (int i = 0; i < rounds * 10; i++) {
            x = x * 6364136223846793005L + (x >>> 29);
        }
        return x;
    }

    @Override
    public long applyAsLong(long rounds) {
        return spinFirst(rounds);
    }
}
