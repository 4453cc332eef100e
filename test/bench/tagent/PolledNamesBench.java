package tagent;

import java.util.List;

/** The one route whose accuracy depends on the scheduler: the collector must wake before the name changes again. */
final class PolledNamesBench implements Benchmark {
    private record Case(String route, int microseconds, int target) {
        @Override
        public String toString() {
            return route + ", " + microseconds / 1000 + " ms tasks: right names, %";
        }
    }

    private static final List<Case> CASES = List.of(new Case("unsafe", 1000, 93), new Case("unsafe", 10_000, 98),
            new Case("other", 1000, 93), new Case("virtual-each", 1000, 93));

    @Override
    public String title() {
        return "the poller alone: two threads busy in JNI code, where a sandbox keeps the handler from the heap";
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.TAGENT);
    }

    @Override
    public int rounds() {
        return 3;
    }

    @Override
    public String obstacle(Jdk jdk) {
        return jdk.version() < 21 ? "needs JDK 21" : null;
    }

    @Override
    public void run(Trial trial) throws Exception {
        for (Case each : CASES) {
            trial.measure(trial.jvm("threads").flags("-Dnative=true").strictlySandboxed(), "Tasks", each.route(), "" + each.microseconds(),
                    "" + 2_000_000 / each.microseconds());
            trial.record(each.toString(), TaskNames.of(trial.profile()).percentRight());
        }
    }

    @Override
    public void report(Report report) {
        CASES.forEach(each -> report.row(each.toString(), each.toString()).atLeast(each.target()));
    }
}
