package tagent;

import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

final class PollerBench implements Benchmark {
    @Override
    public String title() {
        return "all of the agent's own threads beside 5,000 idle ones";
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.TAGENT);
    }

    @Override
    public int rounds() {
        return 3;
    }

    private static List<Path> agentThreads(long pid) throws IOException {
        List<Path> found = new ArrayList<>();
        try (Stream<Path> tasks = Files.list(Path.of("/proc/" + pid + "/task"))) {
            for (Path task : tasks.toList()) {
                try {
                    if (Files.readString(task.resolve("comm")).startsWith("tagent")) {
                        found.add(task);
                    }
                } catch (NoSuchFileException e) {
                    continue; // a compiler thread that has ended
                }
            }
        }
        assertFalse(found.isEmpty(), "no thread of the agent");
        return found;
    }

    private static long cpuNanos(List<Path> threads) throws IOException {
        long total = 0;
        for (Path thread : threads) {
            total += Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ")[0]);
        }
        return total;
    }

    @Override
    public void run(Trial trial) throws Exception {
        try (Child child = trial.jvm("event=itimer,threads").start("IdleLoad", "5000")) {
            List<Path> threads = agentThreads(child.awaitStdout("ready").pid());
            Thread.sleep(1000);
            long startCpu = cpuNanos(threads);
            long start = System.nanoTime();
            Thread.sleep(4000);
            trial.record("cpu", 100.0 * (cpuNanos(threads) - startCpu) / (System.nanoTime() - start));
        }
    }

    @Override
    public void report(Report report) {
        report.row("CPU, % of a core", "cpu").under(0.2);
    }
}
