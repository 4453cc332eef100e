package tagent;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Runs on each of JDKS that has sources, not only on the newest. */
final class CompletenessBench implements Benchmark {
    private static final String OPTIONS = "event=cpu,interval=1ms,threads";
    private static final int PATIENCE_SECONDS = 900;
    private static final String MAIN = "com/sun/tools/javac/Main.main";
    // Before and after main, the thread runs the launcher: in Java, and in C from the start of the thread.
    private static final Pattern ENTRY = Pattern.compile(Pattern.quote(MAIN)
            + "|sun/launcher/LauncherHelper\\..*|_*clone3?|start_thread|.*libc\\.so.*");

    private final Map<Jdk, JavacJob> jobs = new LinkedHashMap<>();

    @Override
    public String title() {
        return "javac's main-thread stacks that reach the thread's entry, " + OPTIONS;
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.PEER, Profiler.TAGENT);
    }

    @Override
    public int rounds() {
        return 1;
    }

    @Override
    public String obstacle(Jdk jdk) {
        return JavacJob.obstacle(jdk);
    }

    @Override
    public void prepare(Jdk newest, Path folder) throws Exception {
        for (Jdk jdk : Jdk.all()) {
            if (JavacJob.obstacle(jdk) == null) {
                jobs.put(jdk, new JavacJob(jdk, Files.createTempDirectory(folder, "sources")));
            } else {
                System.out.println("  skipped: " + JavacJob.obstacle(jdk));
            }
        }
    }

    @Override
    public void run(Trial trial) throws Exception {
        for (Map.Entry<Jdk, JavacJob> job : jobs.entrySet()) {
            Trial onJdk = new Trial(trial.profiler, job.getKey(), Files.createTempDirectory(trial.folder, "classes"));
            try (Child javac = onJdk.jvm(OPTIONS).start(job.getValue().arguments())) {
                javac.finish(PATIENCE_SECONDS).assertSuccess();
            }
            Collapsed profile = onJdk.profile();
            int tid = profile.having(MAIN).lines().get(0).tid();
            Collapsed main = profile.where(line -> line.tid() == tid);
            long whole = main.where(line -> !line.frames().isEmpty() && ENTRY.matcher(line.frames().get(0)).matches()).total();
            trial.record(job.getKey().home() + " samples", main.total());
            trial.record(job.getKey().home() + " whole", 100.0 * whole / main.total());
            trial.record(job.getKey().home() + " broken", 100.0 * (main.total() - whole) / main.total());
        }
    }

    @Override
    public void report(Report report) {
        for (Jdk jdk : jobs.keySet()) {
            report.row(jdk + ": samples", jdk.home() + " samples");
            report.row(jdk + ": incomplete, %", jdk.home() + " broken");
            report.row(jdk + ": whole, %", jdk.home() + " whole").atLeast(98).atLeastTimesPeer(1);
        }
    }
}
