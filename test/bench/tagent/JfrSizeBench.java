package tagent;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

final class JfrSizeBench implements Benchmark {
    private JavacJob job;

    @Override
    public String title() {
        return "the size of a streamed JFR file without renames, event=itimer";
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.PEER, Profiler.TAGENT);
    }

    @Override
    public int rounds() {
        return 3;
    }

    @Override
    public String obstacle(Jdk jdk) {
        return JavacJob.obstacle(jdk);
    }

    @Override
    public void prepare(Jdk jdk, Path folder) throws Exception {
        job = new JavacJob(jdk, folder);
    }

    private static void measure(Trial trial, String label, String... arguments) throws Exception {
        Path file = trial.folder.resolve(label + ".jfr");
        new Jvm(trial.jdk, trial.folder).flags("-agentpath:" + trial.profiler.library() + "=start,event=itimer,file=" + file)
                .run(arguments).assertSuccess();
        trial.record(label, (double) Files.size(file) / JfrReaders.samples(file).size());
    }

    @Override
    public void run(Trial trial) throws Exception {
        measure(trial, "steady", "SteadyLoad", "2", "60", "15000", "0");
        measure(trial, "javac", job.arguments());
    }

    @Override
    public void report(Report report) {
        report.row("bytes per sample, two threads in one loop", "steady").atMostTimesPeer(1.1);
        report.row("bytes per sample, javac", "javac").atMostTimesPeer(1.1);
    }
}
