package tagent;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

final class JfrMemoryBench implements Benchmark {
    private static final String OPTIONS = "event=cpu,interval=100us";
    private static final int SHORT_RUN_TASKS = 20_000;

    @Override
    public String title() {
        return "streaming JFR while each 100 us task has a new name, for 2 s and for 20 s, " + OPTIONS;
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.TAGENT, Profiler.NONE);
    }

    @Override
    public int rounds() {
        return 3;
    }

    private static void measure(Trial trial, String label, int tasks) throws Exception {
        Path file = trial.folder.resolve(label + ".jfr");
        Jvm jvm = new Jvm(trial.jdk, trial.folder).flags("-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch", "-XX:+UseSerialGC");
        if (trial.profiler == Profiler.TAGENT) {
            jvm.agent("start," + OPTIONS + ",file=" + file);
        }
        trial.record(label, trial.measure(jvm, "Tasks", "self", "100", "" + tasks).peakMegabytes());
        if (trial.profiler == Profiler.TAGENT) {
            trial.record(label + " file", Files.size(file) / 1e6);
        }
    }

    @Override
    public void run(Trial trial) throws Exception {
        measure(trial, "short", SHORT_RUN_TASKS);
        measure(trial, "long", 10 * SHORT_RUN_TASKS);
    }

    @Override
    public void report(Report report) {
        report.row("file of the short run, MB", "short file");
        report.row("file of the long run, MB", "long file");
        report.row("peak resident memory added, short run, MB", profiler -> report.added(profiler, "short"));
        report.row("peak resident memory added, long run, MB", profiler -> report.added(profiler, "long"));
        report.row("long run less short run, MB", profiler -> report.added(profiler, "long").minus(report.added(profiler, "short")))
                .atMost(1);
    }
}
