package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;

/** Both inputs hold the same distinct stacks, as the files of many executors do. */
final class ReportCommandBench implements Benchmark {
    private static final int STACKS = 20_000;
    private static final int FRAMES = 50;
    private static final long MB = 1_000_000;

    private Path inputs;
    private long smallSamples;
    private long largeSamples;

    @Override
    public String title() {
        return "tagent report regroups 100 MB and 1 GB of collapsed lines, with 20,000 distinct stacks";
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.TAGENT);
    }

    @Override
    public int rounds() {
        return 3;
    }

    private static byte[] line(Random random, int number) {
        StringBuilder line = new StringBuilder("[Executor task launch worker for task %d.0 in stage %d.0 (TID %1$d) tid=%d]"
                .formatted(number % 2000, number % 20, 100 + number % 8));
        for (int depth = 0; depth < FRAMES; depth++) {
            line.append(";org/example/engine/execution/Operator").append(depth).append(".compute").append(random.nextInt(100));
        }
        return line.append(" 3\n").toString().getBytes(StandardCharsets.UTF_8);
    }

    /** Gives the number of samples. */
    private static long write(Path file, byte[][] lines, long size) throws IOException {
        long count = 0;
        try (OutputStream out = Files.newOutputStream(file)) {
            for (long written = 0; written < size; count++) {
                byte[] line = lines[(int) (count * 7919 % lines.length)];
                out.write(line);
                written += line.length;
            }
        }
        return 3 * count;
    }

    @Override
    public void prepare(Jdk jdk, Path folder) throws IOException {
        inputs = folder;
        Random random = new Random(1);
        byte[][] lines = new byte[STACKS][];
        for (int i = 0; i < STACKS; i++) {
            lines[i] = line(random, i);
        }
        smallSamples = write(folder.resolve("small"), lines, 100 * MB);
        largeSamples = write(folder.resolve("large"), lines, 1000 * MB);
    }

    private void measure(Trial trial, String input, long samples) throws Exception {
        Trial.Usage usage = trial.measure(Project.BUILD.resolve("tagent").toString(), "report", "--group",
                "stage (\\d+)=>stage $1", "-f", "profile.collapsed", inputs.resolve(input).toString());
        assertEquals(samples, trial.profile().named("stage \\d+").total());
        trial.record(input + " time", usage.cpuSeconds());
        trial.record(input + " memory", usage.peakMegabytes());
    }

    @Override
    public void run(Trial trial) throws Exception {
        measure(trial, "small", smallSamples);
        measure(trial, "large", largeSamples);
    }

    @Override
    public void report(Report report) {
        report.row("100 MB: CPU, s", "small time");
        report.row("1 GB: CPU, s", "large time");
        report.row("100 MB: peak resident memory, MB", "small memory");
        report.row("1 GB: peak resident memory, MB", "large memory");
        report.row("CPU for ten times the input, times",
                profiler -> report.of(profiler, "large time").over(report.of(profiler, "small time"))).atMost(11);
        report.row("memory for ten times the input, times",
                profiler -> report.of(profiler, "large memory").over(report.of(profiler, "small memory"))).atMost(1.1);
    }
}
