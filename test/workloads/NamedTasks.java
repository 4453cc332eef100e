/**
 * Tasks of known CPU cost under known names, on one worker. It then says "done" and waits for a line.
 * Arguments: "stages", "awkward" or both.
 */
public final class NamedTasks {
    private static final String[] AWKWARD = {
        "/cart;id=1", "/cart\\x3bid=1", "two\nlines", "smile \uD83D\uDE00", "nul\0inside", "half \uD83D", "\u7EBF\u7A0B",
        "x tid=1] 7", "x tid=1", "x", "", "</script>\"\u001B[2J",
    };

    private NamedTasks() {}

    private static void task(String name, long millis) {
        Runnable body = () -> Work.burn(millis);
        Thread.currentThread().setName(name);
        body.run();
        Thread.currentThread().setName("worker");
    }

    private static void runTasks(String kind) {
        if (kind.equals("awkward")) {
            for (String name : AWKWARD) {
                task(name, 50);
            }
            return;
        }
        for (int i = 0; i < 12; i++) {
            task("task " + i + " in stage " + i / 8 + " token=s3cret", i == 5 ? 400 : 40);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Work.burn(1); // loads what the tasks need
        for (String kind : arguments) {
            Work.start("worker", () -> runTasks(kind)).join();
        }
        System.out.println("done");
        Work.readLine();
    }
}
