import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.CountDownLatch;

/**
 * Threads that know when they lived. For each it prints "life NAME BEFORE FIRST LAST AFTER": System.nanoTime before its
 * start, in its first and last statement, and after its end.
 *
 * <p>"churn" starts the thread "old", says "ready" 300 ms later, and starts short threads until a line comes. "reuse"
 * gives one tid to several threads in turn; it must run in a pid namespace of its own.
 */
public final class Lifetimes {
    private Lifetimes() {}

    private static void live(String name, Runnable body) {
        long[] times = {System.nanoTime(), 0, 0};
        Thread thread = Work.start(name, () -> {
            times[1] = System.nanoTime();
            body.run();
            times[2] = System.nanoTime();
        });
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        System.out.println("life " + name + " " + times[0] + " " + times[1] + " " + times[2] + " " + System.nanoTime());
    }

    private static void churn() throws InterruptedException {
        CountDownLatch stop = new CountDownLatch(1);
        Work.start("keeper", () -> live("old", () -> {
            Work.readLine();
            Work.burn(100);
            stop.countDown();
        }));
        Thread.sleep(300);
        System.out.println("ready");
        for (int i = 0; stop.getCount() > 0; i++) {
            live("short-" + i, () -> Work.spin(2_000_000));
        }
    }

    private static void reuse() throws IOException, InterruptedException {
        for (int i = 0; i < 8; i++) {
            Files.write(Paths.get("/proc/sys/kernel/ns_last_pid"), "4999".getBytes("US-ASCII"));
            live("reuser-" + i, () -> Work.burn(300)); // on a busy machine, a shorter one can slip between all ticks
            Thread.sleep(20); // the kernel frees a tid a little after join returns
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (arguments[0].equals("churn")) {
            churn();
        } else {
            reuse();
        }
    }
}
