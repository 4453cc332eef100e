import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Random;
import tagent.Scope;
import tagent.Tagent;

/**
 * Tasks whose stacks tell what their name must be: the methods red, green and blue run only under a name that begins
 * with that word, below a method that says how the name was given.
 */
final class SoakNames {
    private static final String[] COLOURS = {"red", "green", "blue"};
    private static final String[] ENDINGS = {"", " caf\u00e9", " \u4efb\u52a1 \ud83d\ude80", " GET /a;b\n"};

    /** Handles keep the three from being inlined side by side, where the JVM cannot say whose every instruction is. */
    private static final MethodHandle[] METHODS = new MethodHandle[COLOURS.length];

    static {
        try {
            for (int i = 0; i < METHODS.length; i++) {
                METHODS[i] = MethodHandles.lookup().findStatic(SoakNames.class, COLOURS[i], MethodType.methodType(void.class, long.class));
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private SoakNames() {}

    private static void red(long nanos) {
        Work.spin(nanos);
    }

    private static void green(long nanos) {
        Work.spin(nanos);
    }

    private static void blue(long nanos) {
        Work.spin(nanos);
    }

    private static final class Task {
        final int colour;
        final long nanos;
        final String name;

        Task(Random random) {
            colour = random.nextInt(COLOURS.length);
            nanos = 1000L << random.nextInt(9);
            name = COLOURS[colour] + " " + random.nextInt(1000) + ENDINGS[random.nextInt(ENDINGS.length)];
        }

        void run() {
            try {
                METHODS[colour].invokeExact(nanos);
            } catch (RuntimeException | Error e) {
                throw e;
            } catch (Throwable e) {
                throw new IllegalStateException(e);
            }
        }
    }

    static void bySetName(Random random) {
        for (int i = 0; i < 200; i++) {
            Task task = new Task(random);
            Thread.currentThread().setName(task.name);
            task.run();
            for (int storm = random.nextInt(20); storm > 0; storm--) {
                Thread.currentThread().setName("between " + storm);
            }
        }
    }

    static void byScope(Random random) {
        for (int i = 0; i < 200; i++) {
            Task task = new Task(random);
            Scope scope = Tagent.scope(task.name);
            try {
                task.run();
            } finally {
                scope.close();
            }
        }
    }

    private static void byBirth(Task task) {
        task.run();
    }

    private static void byVirtualThread(Task first, Task second) {
        first.run();
        Thread.yield();
        Thread.currentThread().setName(second.name);
        second.run();
    }

    static void platformThreads(Random random) throws InterruptedException {
        Thread[] threads = new Thread[8];
        for (int i = 0; i < threads.length; i++) {
            Task task = new Task(random);
            threads[i] = Work.start(task.name, () -> byBirth(task));
        }
        join(threads);
    }

    static void virtualThreads(Random random) throws InterruptedException {
        Thread[] threads = new Thread[100];
        for (int i = 0; i < threads.length; i++) {
            Task first = new Task(random);
            Task second = new Task(random);
            threads[i] = Work.startVirtual(first.name, () -> byVirtualThread(first, second));
        }
        join(threads);
    }

    private static void join(Thread[] threads) throws InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
