import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Two workers whose stack tells which name is right: a name starts with "job-A" exactly while its thread is in workA,
 * and so on to D. Names are unique and longer than the OS keeps.
 *
 * <p>Arguments: how to rename (self, other, unsafe, virtual, virtual-each), microseconds a task, tasks a worker. With
 * a fourth, "wait", the workers exist, say "ready", wait for a line, and say "done" before waiting for another.
 * -Dnative=true does the work in JNI code, and -Dgarbage=true allocates in it.
 */
public final class Tasks {
    private static final AtomicLong SERIAL = new AtomicLong();
    private static final boolean IN_NATIVE_CODE = Boolean.getBoolean("native");
    private static final boolean MAKES_GARBAGE = Boolean.getBoolean("garbage");
    static volatile Object garbage;
    private static String route;
    private static long taskNanos;

    private Tasks() {}

    private static void spend() {
        for (int i = 0; MAKES_GARBAGE && i < 100; i++) {
            garbage = new byte[2000];
        }
        if (IN_NATIVE_CODE) {
            spinInNativeCode(taskNanos);
        } else {
            Work.spin(taskNanos);
        }
    }

    private static native void spinInNativeCode(long nanos);

    static void workA() {
        spend();
    }

    static void workB() {
        spend();
    }

    static void workC() {
        spend();
    }

    static void workD() {
        spend();
    }

    static void work(int kind) {
        if (kind == 0) {
            workA();
        } else if (kind == 1) {
            workB();
        } else if (kind == 2) {
            workC();
        } else {
            workD();
        }
    }

    interface Renamer {
        void rename(Thread thread, String name) throws Exception;
    }

    static Renamer renamer(String how) throws ReflectiveOperationException {
        if (how.equals("other")) {
            ExecutorService other = Executors.newSingleThreadExecutor(task -> {
                Thread thread = new Thread(task, "renamer");
                thread.setDaemon(true);
                return thread;
            });
            return (thread, name) -> other.submit(() -> thread.setName(name)).get();
        }
        if (how.equals("unsafe")) {
            Class<?> type = Class.forName("sun.misc.Unsafe");
            Field instance = type.getDeclaredField("theUnsafe");
            instance.setAccessible(true);
            Object unsafe = instance.get(null);
            Object offset = type.getMethod("objectFieldOffset", Field.class).invoke(unsafe, Thread.class.getDeclaredField("name"));
            Method put = type.getMethod("putObjectVolatile", Object.class, long.class, Object.class);
            return (thread, name) -> put.invoke(unsafe, thread, offset, name);
        }
        return Thread::setName;
    }

    private static void runTasks(int count) {
        try {
            Renamer renamer = renamer(route);
            for (int i = 0; i < count; i++) {
                int kind = i % 4;
                String name = "job-" + (char) ('A' + kind) + " of a long name " + SERIAL.incrementAndGet();
                if (route.equals("virtual-each")) {
                    Work.startVirtual(name, () -> work(kind)).join();
                } else {
                    renamer.rename(Thread.currentThread(), name);
                    work(kind);
                }
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        if (IN_NATIVE_CODE) {
            System.loadLibrary("naming");
        }
        route = arguments[0];
        taskNanos = Long.parseLong(arguments[1]) * 1000;
        int count = Integer.parseInt(arguments[2]);
        boolean wait = arguments.length > 3;
        Semaphore go = new Semaphore(0);
        Runnable body = () -> {
            go.acquireUninterruptibly();
            runTasks(count);
        };
        Thread[] workers = new Thread[2];
        for (int i = 0; i < workers.length; i++) {
            String name = "worker-" + i;
            workers[i] = route.equals("virtual") ? Work.startVirtual(name, body) : Work.start(name, body);
        }
        if (wait) {
            System.out.println("ready");
            Work.readLine();
        }
        go.release(workers.length);
        for (Thread worker : workers) {
            worker.join();
        }
        if (wait) {
            System.out.println("done");
            Work.readLine();
        }
    }
}
