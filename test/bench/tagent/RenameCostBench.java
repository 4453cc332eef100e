package tagent;

import java.util.List;

final class RenameCostBench implements Benchmark {
    @Override
    public String title() {
        return "a thread that renames itself in a loop";
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.TAGENT, Profiler.NONE);
    }

    @Override
    public int rounds() {
        return 7;
    }

    @Override
    public void run(Trial trial) throws Exception {
        Trial.Usage usage = trial.measure(trial.jvm("event=itimer,threads"), "RenameLoad", "cost");
        trial.record("rename", usage.printed("rename"));
        trial.record("relative", usage.printed("relative"));
    }

    @Override
    public void report(Report report) {
        report.row("CPU of one setName, ns", "rename");
        report.row("added to it, %", profiler -> report.added(profiler, "relative").over(report.of(Profiler.NONE, "relative")).times(100))
                .atMost(8);
    }
}
