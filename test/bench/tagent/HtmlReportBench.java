package tagent;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

final class HtmlReportBench implements Benchmark {
    private Path page;

    @Override
    public String title() {
        return "the HTML report of 200,000 samples and 10,000 names, in a new headless Chromium";
    }

    @Override
    public List<Profiler> profilers() {
        return List.of(Profiler.TAGENT);
    }

    @Override
    public void prepare(Jdk jdk, Path folder) throws Exception {
        page = folder.resolve("large.html");
        runScript(folder, "write");
    }

    @Override
    public void run(Trial trial) throws Exception {
        String printed = runScript(trial.folder, "open");
        for (String name : List.of("open", "regroup", "reverse", "choose", "megabytes")) {
            trial.record(name, Trial.figureIn(printed, name));
        }
    }

    @Override
    public void report(Report report) {
        report.row("from opening to painted, ms", "open").under(2000);
        report.row("regrouping by a regular expression, ms", "regroup");
        report.row("reversing the flame graph, ms", "reverse");
        report.row("choosing a group, ms", "choose");
        report.row("size of the page, MB", "megabytes");
    }

    private String runScript(Path folder, String action) throws Exception {
        String script = Project.ROOT.resolve("test/browser/opening_time.js").toString();
        try (Child node = new Child(folder, Map.of(), List.of("node", script, action, page.toString()))) {
            Result result = node.finish();
            result.assertSuccess();
            return result.stdout();
        }
    }
}
