package tagent;

import java.util.List;

final class NameMemoryBench implements Benchmark {
    @Override
    public String title() {
        return "peak resident memory with 1.5 and with 10 million unique names";
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.TAGENT);
    }

    @Override
    public int rounds() {
        return 3;
    }

    private static double peak(Trial trial, int names) throws Exception {
        // A heap that is resident from the start leaves only native memory to grow.
        Jvm jvm = trial.jvm("event=itimer,threads").flags("-XX:+UseSerialGC", "-Xms32m", "-Xmx32m", "-XX:+AlwaysPreTouch");
        return trial.measure(jvm, "RenameLoad", "unique", "" + names).peakMegabytes();
    }

    @Override
    public void run(Trial trial) throws Exception {
        trial.record("few", peak(trial, 1_500_000));
        trial.record("many", peak(trial, 10_000_000));
        trial.record("names", trial.profile().named("request-.*").byName().size());
    }

    @Override
    public void report(Report report) {
        report.row("names in the profile, of 10 million", "names");
        report.row("growth, MB", profiler -> report.of(profiler, "many").minus(report.of(profiler, "few"))).atMost(8);
    }
}
