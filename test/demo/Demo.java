import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** A pool of two workers that rename themselves after each task, as Spark's and Maven's do. One report is skewed. */
public final class Demo {
    private static final Pattern WORD = Pattern.compile("(a|b|c)+d");
    static volatile long sink;

    private Demo() {}

    static void sortRows(int rows) {
        Integer[] values = new Random(rows).ints(rows).boxed().toArray(Integer[]::new);
        Arrays.sort(values);
        sink += values[0];
    }

    static void search(int lines) {
        for (int i = 0; i < lines; i++) {
            sink += WORD.matcher("abcabcabcabcabcabcabcabc" + i).find() ? 1 : 0;
        }
    }

    private static void submit(ExecutorService pool, String name, Runnable task) {
        pool.execute(() -> {
            Thread worker = Thread.currentThread();
            String idle = worker.getName();
            worker.setName(name);
            task.run();
            worker.setName(idle);
        });
    }

    public static void main(String[] arguments) throws InterruptedException {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        for (int i = 1; i <= 20; i++) {
            int rows = i == 13 ? 3_000_000 : 150_000;
            submit(pool, "report for customer " + i, () -> sortRows(rows));
            submit(pool, "search request " + i, () -> search(8_000));
        }
        pool.shutdown();
        pool.awaitTermination(5, TimeUnit.MINUTES);
    }
}
