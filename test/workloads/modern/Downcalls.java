import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * Programs, as in Programs, that call C through the foreign function interface of JDK 21: "downcalls", and "critical"
 * ones, for which the thread does not leave Java. snprintf has large frames and no frame pointer.
 */
public final class Downcalls {
    private static final MemorySegment TEXT = Arena.global().allocate(4096, 8);
    private static final MemorySegment FORMAT = Arena.global().allocate(8, 8).copyFrom(MemorySegment.ofArray("%.40f".getBytes()));
    private static final Calls USUAL = new Calls();
    private static final Calls CRITICAL = new Calls(critical());
    static double sink;

    private record Calls(MethodHandle memset, MethodHandle cbrt, MethodHandle snprintf) {
        Calls(Linker.Option... options) {
            this(link("memset", FunctionDescriptor.ofVoid(ValueLayout.ADDRESS, ValueLayout.JAVA_INT, ValueLayout.JAVA_LONG), options),
                    link("cbrt", FunctionDescriptor.of(ValueLayout.JAVA_DOUBLE, ValueLayout.JAVA_DOUBLE), options),
                    link("snprintf", FunctionDescriptor.ofVoid(ValueLayout.ADDRESS, ValueLayout.JAVA_LONG, ValueLayout.ADDRESS,
                            ValueLayout.JAVA_DOUBLE), variadic(options)));
        }
    }

    private Downcalls() {}

    private static Linker.Option critical() {
        try {
            return (Linker.Option) (Runtime.version().feature() == 21 ? Linker.Option.class.getMethod("isTrivial").invoke(null)
                    : Linker.Option.class.getMethod("critical", boolean.class).invoke(null, false));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Linker.Option[] variadic(Linker.Option[] options) {
        Linker.Option[] all = Arrays.copyOf(options, options.length + 1);
        all[options.length] = Linker.Option.firstVariadicArg(3);
        return all;
    }

    private static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().find(name).orElseThrow(), type, options);
    }

    static void run_fill(boolean critical, int n) throws Throwable {
        (critical ? CRITICAL : USUAL).memset.invokeExact(TEXT, n, TEXT.byteSize());
    }

    static void run_a(boolean critical, int n) throws Throwable {
        sink = run_a_root(critical, n);
        run_a_print(critical);
    }

    static double run_a_root(boolean critical, int n) throws Throwable {
        return (double) (critical ? CRITICAL : USUAL).cbrt.invokeExact((double) n);
    }

    static void run_a_print(boolean critical) throws Throwable {
        (critical ? CRITICAL : USUAL).snprintf.invokeExact(TEXT, TEXT.byteSize(), FORMAT, sink);
    }

    static Object run(boolean critical) {
        try {
            for (int i = 0; i < 200; i++) {
                run_fill(critical, i);
                run_a(critical, i);
            }
            return null;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] arguments) throws Exception {
        for (String program : Arrays.copyOfRange(arguments, 1, arguments.length)) {
            Programs.repeat(program, Long.parseLong(arguments[0]), () -> run(program.equals("critical")));
        }
    }
}
