package tagent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One profiler's turn in one round, with a folder of its own. */
final class Trial {
    /** What a whole process took, from its launch to its end. */
    record Usage(double seconds, double cpuSeconds, double peakMegabytes, String stdout) {
        double printed(String name) {
            return figureIn(stdout, name);
        }
    }

    private static final int PATIENCE_SECONDS = 600;

    final Profiler profiler;
    final Jdk jdk;
    final Path folder;
    final Map<String, Double> figures = new HashMap<>();

    Trial(Profiler profiler, Jdk jdk, Path folder) {
        this.profiler = profiler;
        this.jdk = jdk;
        this.folder = folder;
    }

    /** The number after a name, as in "name 12.5", "name: 12" or "name=12". */
    static double figureIn(String text, String name) {
        Matcher figure = Pattern.compile("\\b" + Pattern.quote(name) + "[ :=]+(-?[\\d.]+(E-?\\d+)?)").matcher(text);
        if (!figure.find()) {
            throw new IllegalStateException("no " + name + " in: " + text);
        }
        return Double.parseDouble(figure.group(1));
    }

    void record(String name, double value) {
        figures.put(name, value);
    }

    /** The command that starts a recording whose output `profile` reads. Both profilers must know the options. */
    String startCommand(String options) {
        return "start," + options + ",file=" + folder.resolve("profile.collapsed");
    }

    /** A JVM that this turn's profiler, if there is one, records from its launch. */
    Jvm jvm(String options) {
        Jvm jvm = new Jvm(jdk, folder);
        return profiler == Profiler.NONE ? jvm : jvm.flags("-agentpath:" + profiler.library() + "=" + startCommand(options));
    }

    /** Runs a workload, which must succeed, to its end. */
    Usage measure(Jvm jvm, String... arguments) throws Exception {
        Path file = folder.resolve("usage");
        try (Child child = jvm.under(Project.BUILD.resolve("test/measure").toString(), file.toString()).start(arguments)) {
            return usage(file, child.finish(PATIENCE_SECONDS));
        }
    }

    /** The same for any command. */
    Usage measure(String... command) throws Exception {
        Path file = folder.resolve("usage");
        Stream<String> wrapper = Stream.of(Project.BUILD.resolve("test/measure").toString(), file.toString());
        return usage(file, Child.run(folder, Stream.concat(wrapper, Stream.of(command)).toArray(String[]::new)));
    }

    private static Usage usage(Path file, Result result) throws IOException {
        result.assertSuccess();
        String[] usage = Files.readString(file).split(" ");
        return new Usage(Long.parseLong(usage[0]) / 1e9, Long.parseLong(usage[1]) / 1e9, Long.parseLong(usage[2]) / 1024.0,
                result.stdout());
    }

    /** What the last recording wrote. */
    Collapsed profile() throws IOException {
        return Collapsed.read(folder.resolve("profile.collapsed"));
    }
}
