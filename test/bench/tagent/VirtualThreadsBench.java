package tagent;

final class VirtualThreadsBench implements Benchmark {
    @Override
    public String title() {
        return "a million short virtual threads with unique names";
    }

    @Override
    public String obstacle(Jdk jdk) {
        return jdk.version() < 21 ? "it needs JDK 21 or later: name one in JDKS" : null;
    }

    private static Trial.Usage run(Trial trial, int threads) throws Exception {
        // A heap that is resident from the start leaves only native memory to grow.
        Jvm jvm = trial.jvm("event=itimer,threads").flags("-XX:+UseSerialGC", "-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch");
        return trial.measure(jvm, "VirtualLoad", "" + threads);
    }

    @Override
    public void run(Trial trial) throws Exception {
        double fewer = run(trial, 100_000).peakMegabytes();
        Trial.Usage usage = run(trial, 1_000_000);
        trial.record("time", usage.printed("elapsed") / 1e6);
        trial.record("cpu", usage.printed("cpu") / 1e6);
        trial.record("memory", usage.peakMegabytes());
        trial.record("growth", usage.peakMegabytes() - fewer);
    }

    @Override
    public void report(Report report) {
        report.row("time, ms", "time").atMostTimesPeer(1);
        report.row("CPU, ms", "cpu");
        report.row("peak resident memory added, MB", profiler -> report.added(profiler, "memory"));
        report.row("growth from 100,000 threads to a million, MB", "growth").atMost(8);
    }
}
