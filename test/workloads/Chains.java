import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.zip.CRC32;

/**
 * Known call chains: a method's name is its caller's name and one more part, so any lost or invented frame shows.
 * The methods are tiny, so that most samples fall into prologues, stubs and adapters.
 *
 * <p>Arguments: milliseconds of CPU, then the parts to run: calls, dispatch, runtime, throwing, handles, jni.
 */
public final class Chains {
    private static final List<String> PARTS = Arrays.asList("calls", "dispatch", "runtime", "throwing", "handles", "jni");
    private static final Shape[] SHAPES = {new Round(), new Square(), new Flat()};
    private static final RuntimeException FAILURE = new IllegalStateException();
    private static final MethodHandle HANDLE = findHandle();
    private static final byte[] FROM = new byte[2048];
    private static final byte[] TO = new byte[2048];
    private static final CRC32 CHECKSUM = new CRC32();
    private static final Object[] KEPT = new Object[1 << 14];
    static int sink;

    private Chains() {}

    static int run_calls(int n) {
        return run_calls_a(n) + run_calls_wide(n, 1, 2, 3, 4, 5, 6, 7, 8, 9.5, 10L);
    }

    static int run_calls_a(int n) {
        return run_calls_a_b(n) + run_calls_a_locked(n);
    }

    static int run_calls_a_b(int n) {
        return run_calls_a_b_c(n) ^ run_calls_a_b_c(n + 1);
    }

    static int run_calls_a_b_c(int n) {
        return n * 31 + sink;
    }

    static synchronized int run_calls_a_locked(int n) {
        return n + sink;
    }

    static int run_calls_wide(int a, int b, int c, int d, int e, int f, int g, int h, int i, double j, long k) {
        return run_calls_wide_b(a + b + c + d + e + f + g + h + i + (int) j + (int) k);
    }

    static int run_calls_wide_b(int n) {
        return n - sink;
    }

    interface Measured {
        int run_dispatch_area(int n);
    }

    abstract static class Shape implements Measured {
        abstract int run_dispatch_edges(int n);
    }

    static final class Round extends Shape {
        @Override
        public int run_dispatch_area(int n) {
            return n * 3;
        }

        @Override
        int run_dispatch_edges(int n) {
            return n;
        }
    }

    static final class Square extends Shape {
        @Override
        public int run_dispatch_area(int n) {
            return n * n;
        }

        @Override
        int run_dispatch_edges(int n) {
            return n + 4;
        }
    }

    static final class Flat extends Shape {
        @Override
        public int run_dispatch_area(int n) {
            return 0;
        }

        @Override
        int run_dispatch_edges(int n) {
            return n + 1;
        }
    }

    static int run_dispatch(int n) {
        Measured measured = SHAPES[n % 3];
        return measured.run_dispatch_area(n) + SHAPES[(n + 1) % 3].run_dispatch_edges(n);
    }

    static int run_runtime(int n) {
        return run_runtime_copy(n) + run_runtime_clock() + run_runtime_math(n) + run_runtime_sum() + run_runtime_keep(n);
    }

    static int run_runtime_copy(int n) {
        System.arraycopy(FROM, 0, TO, n & 7, 1024 + (n & 511));
        return TO[0];
    }

    static int run_runtime_clock() {
        return (int) System.nanoTime();
    }

    static int run_runtime_math(int n) {
        return (int) (Math.sin(n) + Math.pow(n, 0.3));
    }

    static int run_runtime_sum() {
        CHECKSUM.update(FROM, 0, 512);
        return (int) CHECKSUM.getValue();
    }

    static int run_runtime_keep(int n) {
        KEPT[n * 37 & (KEPT.length - 1)] = new int[2][n & 31];
        return n;
    }

    static int run_throwing(int n) {
        try {
            return run_throwing_a(n);
        } catch (IllegalStateException e) {
            return n;
        }
    }

    static int run_throwing_a(int n) {
        return run_throwing_a_b(n) + 1;
    }

    static int run_throwing_a_b(int n) {
        if (n % 4 != 0) {
            throw FAILURE;
        }
        return n;
    }

    private static MethodHandle findHandle() {
        try {
            return MethodHandles.lookup()
                    .findStatic(Chains.class, "run_handles_found", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    static int run_handles(int n) throws Throwable {
        IntUnaryOperator reference = Chains::run_handles_referred;
        return (int) HANDLE.invokeExact(n) + reference.applyAsInt(n);
    }

    static int run_handles_found(int n) {
        return n + sink;
    }

    static int run_handles_referred(int n) {
        return n - sink;
    }

    static int run_jni(int n) {
        return run_jni_down(n);
    }

    /** Spins in chains_spin, then calls run_jni_down_up. */
    static native int run_jni_down(int n);

    static int run_jni_down_up(int n) {
        int sum = 0;
        for (int i = 0; i < 50; i++) {
            sum += run_jni_down_up_b(n + i);
        }
        return sum;
    }

    static int run_jni_down_up_b(int n) {
        return n * sink;
    }

    static void run(String part) throws Throwable {
        int kind = PARTS.indexOf(part);
        long end = System.nanoTime() + 1_000_000;
        for (int n = 0; n % 256 != 0 || System.nanoTime() < end; n++) {
            if (kind == 0) {
                sink += run_calls(n);
            } else if (kind == 1) {
                sink += run_dispatch(n);
            } else if (kind == 2) {
                sink += run_runtime(n);
            } else if (kind == 3) {
                sink += run_throwing(n);
            } else if (kind == 4) {
                sink += run_handles(n);
            } else {
                sink += run_jni(n);
            }
        }
    }

    public static void main(String[] arguments) throws Throwable {
        System.loadLibrary("chains");
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        long end = threads.getCurrentThreadCpuTime() + Long.parseLong(arguments[0]) * 1_000_000;
        while (threads.getCurrentThreadCpuTime() < end) {
            for (int i = 1; i < arguments.length; i++) {
                run(arguments[i]);
            }
        }
    }
}
