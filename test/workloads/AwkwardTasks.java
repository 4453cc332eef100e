/**
 * Two workers that run 100 microsecond tasks under awkward names. A name starts with "job-A" while its thread is in
 * workA, and so on to C. It says "ready", and "done" after the given seconds, each time awaiting a line.
 */
public final class AwkwardTasks {
    private static final String[] TAILS = {
        "", "plain", "semi;colon ] 7", "\"quote\" back\\slash <b>&", "two\nlines\r\tand\0nul", "日本語 😀 한",
        "half \ud800 a pair", new String(new char[300]).replace('\0', 'é'),
    };

    private AwkwardTasks() {}

    static void workA() {
        Work.spin(100_000);
    }

    static void workB() {
        Work.spin(100_000);
    }

    static void workC() {
        Work.spin(100_000);
    }

    private static void runTasks(int count) {
        for (int i = 0; i < count; i++) {
            Thread.currentThread().setName("job-" + (char) ('A' + i % 3) + TAILS[i % TAILS.length]);
            if (i % 3 == 0) {
                workA();
            } else if (i % 3 == 1) {
                workB();
            } else {
                workC();
            }
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        int count = (int) (Double.parseDouble(arguments[0]) * 10_000);
        System.out.println("ready");
        Work.readLine();
        Thread first = Work.start("first", () -> runTasks(count));
        Thread second = Work.start("second", () -> runTasks(count));
        first.join();
        second.join();
        System.out.println("done");
        Work.readLine();
    }
}
