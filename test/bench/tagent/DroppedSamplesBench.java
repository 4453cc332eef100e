package tagent;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

final class DroppedSamplesBench implements Benchmark {
    @Override
    public String title() {
        return "two busy threads on two cores, " + SampleCostBench.OPTIONS;
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.TAGENT);
    }

    @Override
    public int rounds() {
        return 3;
    }

    /** The first two processors that this process may use, as taskset takes them. */
    private static String twoCores() throws Exception {
        String allowed = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list")).findFirst().orElseThrow();
        String[] numbers = allowed.replaceFirst("\\D+", "").split("\\D");
        int first = Integer.parseInt(numbers[0]);
        return first + "," + (allowed.matches("\\D+\\d+-.*") ? first + 1 : numbers[Math.min(1, numbers.length - 1)]);
    }

    @Override
    public void run(Trial trial) throws Exception {
        Jvm jvm = trial.jvm(SampleCostBench.OPTIONS).under("taskset", "-c", twoCores());
        try (Child child = jvm.start("SteadyLoad", "2", "60", "3000", "0", "wait")) {
            Path answer = trial.folder.resolve("status");
            child.awaitStdout("measured").command("status,file=" + answer).finish().assertSuccess();
            String status = Files.readString(answer);
            double lost = 0;
            for (String counter : List.of("dropped_ring_full", "dropped_no_memory", "stacks_shed")) {
                lost += Trial.figureIn(status, counter);
            }
            trial.record("signals", Trial.figureIn(status, "signals"));
            trial.record("lost", 100 * lost / Trial.figureIn(status, "signals"));
        }
    }

    @Override
    public void report(Report report) {
        report.row("signals", "signals");
        report.row("samples dropped or left without a stack, %", "lost").under(0.1);
    }
}
