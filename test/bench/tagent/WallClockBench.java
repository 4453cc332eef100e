package tagent;

import java.util.Collection;

final class WallClockBench implements Benchmark {
    private static final int PARKED = 2000;
    private static final int INTERVAL_MILLIS = 50;
    private static final int MILLIS = 3000;

    @Override
    public String title() {
        return "2,000 parked threads and two busy ones, event=wall,interval=" + INTERVAL_MILLIS + "ms";
    }

    @Override
    public int rounds() {
        return 3;
    }

    @Override
    public void run(Trial trial) throws Exception {
        Jvm jvm = trial.jvm("event=wall,interval=" + INTERVAL_MILLIS + "ms,threads");
        Trial.Usage usage = trial.measure(jvm, "SteadyLoad", "2", "60", "" + MILLIS, "" + PARKED);
        trial.record("cpu", 100 * usage.printed("process_overhead") / usage.printed("elapsed"));
        if (trial.profiler == Profiler.NONE) {
            return;
        }
        Collapsed profile = trial.profile();
        double due = (double) MILLIS / INTERVAL_MILLIS;
        trial.record("busy", 100 * profile.having("SteadyLoad.measured").total() / (2 * due));
        double dueToYoungest = usage.printed("parked") / 1e6 / INTERVAL_MILLIS;
        Collection<Long> parked = profile.named("parked-\\d+").byName().values();
        trial.record("parked", parked.size() < PARKED ? 0 : 100 * parked.stream().min(Long::compare).orElseThrow() / dueToYoungest);
    }

    @Override
    public void report(Report report) {
        report.row("busy threads' samples, % of those due", "busy").atLeast(95);
        report.row("least sampled parked thread, % of those due", "parked").atLeast(95);
        report.row("CPU added, % of a core", profiler -> report.added(profiler, "cpu")).atMostTimesPeer(1);
    }
}
