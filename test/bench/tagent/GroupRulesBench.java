package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The most rules that a file may have, of which only the last matches. */
final class GroupRulesBench implements Benchmark {
    private static final int NAMES = 30_000;
    private static final Map<String, String> RULES = Map.of("anchored", "^worker-%d-(\\d+)$", "anywhere", "queue %d of (\\w+)",
            "alike", "task \\d+\\.0 in stage 9%d\\.0");

    private Path inputs;

    @Override
    public String title() {
        return "tagent report with 1,000 group rules on 30,000 names";
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.TAGENT);
    }

    @Override
    public void prepare(Jdk jdk, Path folder) throws Exception {
        inputs = folder;
        Files.write(folder.resolve("names"), IntStream.range(0, NAMES).mapToObj(
                i -> "[Executor task launch worker for task %d.0 in stage %d.0 (TID %1$d) tid=7];run 1".formatted(i, i % 20)).toList());
        Files.writeString(folder.resolve("one"), "group ^Executor => all");
        for (Map.Entry<String, String> kind : RULES.entrySet()) {
            Files.write(folder.resolve(kind.getKey()), IntStream.range(0, 1000)
                    .mapToObj(i -> "group " + (i < 999 ? kind.getValue().formatted(i) : "^Executor => all")).toList());
        }
    }

    @Override
    public void run(Trial trial) throws Exception {
        for (String kind : List.of("one", "anchored", "anywhere", "alike")) {
            Trial.Usage usage = trial.measure(Project.BUILD.resolve("tagent").toString(), "report", "--rules",
                    inputs.resolve(kind).toString(), "-f", "profile.collapsed", inputs.resolve("names").toString());
            assertEquals(NAMES, trial.profile().named("all").total());
            trial.record(kind, usage.cpuSeconds());
        }
    }

    @Override
    public void report(Report report) {
        report.row("the last rule alone: CPU, s", "one");
        report.row("rules that fail at the first character: CPU, s", "anchored").under(1);
        report.row("rules whose text is in no name: CPU, s", "anywhere").under(1);
        report.row("rules that fail only at a number: CPU, s", "alike").under(1);
    }
}
