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
        return 9;
    }

    @Override
    public void run(Trial trial) throws Exception {
        trial.record("rename", trial.measure(trial.jvm("event=itimer,threads"), "RenameLoad", "cost").printed("rename"));
    }

    @Override
    public void report(Report report) {
        report.row("CPU of one setName, ns", "rename");
        report.row("added to it, %", profiler -> report.added(profiler, "rename").over(report.of(Profiler.NONE, "rename")).times(100))
                .atMost(20);
    }
}
