package tagent;

import java.util.List;

final class ScopeCostBench implements Benchmark {
    @Override
    public String title() {
        return "opening and closing a scope of the Java API, beside one setName with no agent";
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.TAGENT, Profiler.NONE);
    }

    @Override
    public void run(Trial trial) throws Exception {
        Trial.Usage usage = trial.measure(trial.jvm("threads"), "Scopes", "cost");
        trial.record("scope", usage.printed("scope"));
        trial.record("rename", usage.printed("rename"));
    }

    @Override
    public void report(Report report) {
        report.row("one scope, ns", "scope");
        report.row("one setName, ns", "rename");
        report.row("scope over setName", profiler -> report.of(profiler, "scope").over(report.of(Profiler.NONE, "rename"))).atMost(0.25);
    }
}
