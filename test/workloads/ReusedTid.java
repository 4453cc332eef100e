import java.nio.file.Files;
import java.nio.file.Paths;

/** In a pid namespace of its own: runs threads with different names, one after another, on one tid. */
public final class ReusedTid {
    private ReusedTid() {}

    static void first() {
        Work.burn(60);
    }

    static void second() {
        Work.burn(60);
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 10; i++) {
            Files.write(Paths.get("/proc/sys/kernel/ns_last_pid"), "4999".getBytes("US-ASCII"));
            (i % 2 == 0 ? Work.start("first", ReusedTid::first) : Work.start("second", ReusedTid::second)).join();
            for (int wait = 0; wait < 200 && Files.exists(Paths.get("/proc/self/task/5000")); wait++) {
                Thread.sleep(1);
            }
        }
    }
}
