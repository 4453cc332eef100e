import java.lang.management.ManagementFactory;
import tagent.Scope;
import tagent.Tagent;
import tagent.TagentException;

/** Passes names and recordings from one owner to the next. The argument picks the case. */
public final class Handover {
    static volatile long sink;

    private Handover() {}

    private static native void startRenamers(int count);

    static void spin(long milliseconds) {
        long end = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() + milliseconds * 1_000_000;
        while (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() < end) {
            for (int i = 0; i < 10_000; i++) {
                sink++;
            }
        }
    }

    private static void record(String command, String name) {
        Tagent.execute(command);
        Thread.currentThread().setName(name);
        spin(200);
        Tagent.execute("stop");
    }

    private static void failBetweenRecordings() {
        record("start,event=ctimer,threads,file=out.collapsed", "before");
        String status = Tagent.execute("status");
        try {
            Tagent.execute("start,event=itimer,file=failed.jfr");
        } catch (TagentException expected) {
            System.out.println(Tagent.execute("status").equals(status) ? "as it was" : "changed");
        }
        record("resume", "after");
    }

    @SuppressWarnings("try")
    private static void leaveScopes() {
        for (int i = 0; i < 10; i++) {
            try (Scope scope = Tagent.scope("hidden")) {
                spin(40);
            }
            spin(40);
        }
    }

    private static void runVirtualThread() throws Exception {
        Runnable work = () -> {
            Thread.currentThread().setName("chosen");
            for (long end = System.nanoTime() + 1_000_000_000; System.nanoTime() < end; ) {
                sink++;
            }
        };
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work)).join();
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "failure":
                failBetweenRecordings();
                break;
            case "scopes":
                leaveScopes();
                break;
            case "virtual":
                runVirtualThread();
                break;
            default:
                System.loadLibrary("handover");
                startRenamers(4);
                Thread.sleep(1500);
        }
    }
}
