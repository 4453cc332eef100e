package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Each input is one recording by async-profiler, repeated as the chunks of a long one are. */
final class JfrReadingBench implements Benchmark {
    private static final long SIZE = 200_000_000;

    private Path inputs;

    @Override
    public String title() {
        return "200 MB of JFR to collapsed stacks by thread: tagent report and async-profiler's converter";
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

    private void record(Jdk jdk, String name, String... program) throws Exception {
        Path part = inputs.resolve(name + ".part.jfr");
        new Jvm(jdk, inputs).flags("-agentpath:" + Profiler.PEER.library() + "=start,event=cpu,interval=500us,file=" + part)
                .run(program).assertSuccess();
        try (OutputStream out = Files.newOutputStream(inputs.resolve(name + ".jfr"))) {
            for (long written = 0; written < SIZE; written += Files.size(part)) {
                Files.copy(part, out);
            }
        }
    }

    @Override
    public void prepare(Jdk jdk, Path folder) throws Exception {
        inputs = folder;
        record(jdk, "javac", new JavacJob(jdk, folder).arguments());
        record(jdk, "steady", "SteadyLoad", "2", "60", "15000", "0");
    }

    private void measure(Trial trial, String name) throws Exception {
        String input = inputs.resolve(name + ".jfr").toString();
        Trial.Usage usage = trial.profiler == Profiler.TAGENT
                ? trial.measure(Project.BUILD.resolve("tagent").toString(), "report", "-f", "out.collapsed", input)
                : trial.measure(trial.jdk.tool("java"), "-jar", Project.jar("jfr-converter").toString(), "--threads", input, "out.collapsed");
        Path part = inputs.resolve(name + ".part.jfr");
        try (Stream<String> lines = Files.lines(trial.folder.resolve("out.collapsed"))) {
            assertEquals(Files.size(Path.of(input)) / Files.size(part) * JfrReaders.samples(part).size(),
                    lines.mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1))).sum());
        }
        trial.record(name + " time", usage.seconds());
        trial.record(name + " memory", usage.peakMegabytes());
    }

    @Override
    public void run(Trial trial) throws Exception {
        measure(trial, "javac");
        measure(trial, "steady");
    }

    @Override
    public void report(Report report) {
        report.row("javac, mostly stacks: time, s", "javac time").atMostTimesPeer(0.333);
        report.row("javac: peak resident memory, MB", "javac memory").atMostTimesPeer(1);
        report.row("one loop, mostly samples: time, s", "steady time").atMostTimesPeer(0.333);
        report.row("one loop: peak resident memory, MB", "steady memory").atMostTimesPeer(1);
    }
}
