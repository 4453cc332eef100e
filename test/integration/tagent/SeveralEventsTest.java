package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.io.TempDir;

/** A recording of CPU and wall time in every format, against what jdk.jfr.consumer reads in its JFR file. */
class SeveralEventsTest {
    private static final Map<String, String> JFR_TYPES = Map.of("cpu", "jdk.ExecutionSample", "wall", "profiler.WallClockSample");
    private static final Pattern HEADING = Pattern.compile("(?m)^\\S+ \\(pid \\d+\\): (\\d+) samples?, ");
    private static final String WARNING = "holds one event, so it will have cpu and not wall";

    @TempDir Path folder;

    private Map<String, Long> jfr(String file, String event) throws Exception {
        Map<String, Long> counts = new TreeMap<>();
        for (RecordedEvent sample : RecordingFile.readAllEvents(folder.resolve(file))) {
            if (sample.getEventType().getName().equals(JFR_TYPES.get(event))) {
                RecordedThread thread = sample.getThread("sampledThread");
                counts.merge(thread.getJavaName() != null ? thread.getJavaName() : thread.getOSName(),
                        sample.hasField("samples") ? sample.getLong("samples") : 1, Long::sum);
            }
        }
        return counts;
    }

    private static List<Long> sections(String summary) {
        return HEADING.matcher(summary).results().map(heading -> Long.parseLong(heading.group(1))).toList();
    }

    private static long sum(Map<String, Long> counts) {
        return counts.values().stream().mapToLong(Long::longValue).sum();
    }

    private List<Long> eventsInPage(String file) throws Exception {
        String data = Files.readString(folder.resolve(file)).split("type=\"application/json\">")[1].split("</script>")[0];
        return JsonParser.parseString(data).getAsJsonObject().getAsJsonArray("events").asList().stream()
                .map(JsonElement::getAsJsonObject).map(event -> event.get("samples").getAsLong()).toList();
    }

    /** The source is the JVM for `dump`, and a file for `report`. */
    private void assertEveryFormat(String action, Object source, String truth) throws Exception {
        Launcher tagent = new Launcher(folder);
        Map<String, Long> cpu = jfr(truth, "cpu");
        Map<String, Long> wall = jfr(truth, "wall");
        assertTrue(sum(cpu) > 0 && sum(wall) > sum(cpu), cpu + " and " + wall);
        List<Long> both = List.of(sum(cpu), sum(wall));
        assertEquals(both, sections(tagent.stdout(action, "-o", "summary,flat,traces", source)));
        assertEquals(List.of(sum(wall), sum(cpu)), sections(tagent.stdout(action, "-e", "wall,itimer", "-o", "summary", source)));
        assertEquals(List.of(sum(wall)), sections(tagent.stdout(action, "-e", "wall", "-o", "flat", source)));
        tagent.stdout(action, "-f", "out.html", source);
        assertEquals(both, eventsInPage("out.html"));

        for (String file : List.of("out.collapsed", "out.json")) {
            Result main = tagent.run(action, "-t", "-f", file, source).assertSuccess();
            assertTrue(main.stderr().contains("-e wall"), main::toString);
            assertEquals(cpu, FormatsTest.byName(folder.resolve(file)), file);
        }
        for (String file : List.of("out.collapsed", "out.json", "out.html")) {
            Result picked = tagent.run(action, "-t", "-e", "wall", "-f", file, source).assertSuccess();
            assertFalse(picked.stderr().contains("one event"), picked::toString);
            assertEquals(wall, FormatsTest.byName(folder.resolve(file)), file);
        }
        tagent.stdout(action, "-e", "cpu", "-f", "cpu.jfr", source);
        assertEquals(List.of(cpu, Map.of()), List.of(jfr("cpu.jfr", "cpu"), jfr("cpu.jfr", "wall")));
        tagent.assertFails(100, "has no wall event, only cpu", "report", "-e", "wall", "cpu.jfr");
        tagent.assertFails(100, "collapsed files do not tell", "report", "-e", "wall", "out.collapsed");
    }

    @OldestAndNewestJdk
    void dumpTopAndCollectShowBoth(Jdk jdk) throws Exception {
        Launcher tagent = new Launcher(folder);
        try (Child jvm = new Jvm(jdk, folder).agent("start,event=ctimer,wall=10ms,file=out.txt").start("Jobs")) {
            jvm.awaitStdout("ready").await("CPU samples", () -> sections(tagent.stdout("dump", "-o", "flat", jvm)).get(0) > 10);
            assertEquals(2, sections(tagent.stdout("top", "-d", "0.2", "--refresh", "0.2", jvm)).size());
            tagent.stdout("stop", "-f", "all.jfr", jvm);
            assertEveryFormat("dump", jvm, "all.jfr");

            Result collected = tagent.run("-d", "0.2", "-e", "ctimer,wall", "-o", "collapsed", jvm).assertSuccess();
            assertEquals(List.of(true), collected.stderr().lines().map(line -> line.contains(WARNING)).toList());
        }
    }

    @OldestAndNewestJdk
    void runAndReportShowBoth(Jdk jdk) throws Exception {
        Launcher tagent = new Launcher(folder);
        List<Object> java = List.of(jdk.tool("java"), "-cp", Launcher.WORKLOADS, "Jobs", "200");
        Map<String, String> stderr = new TreeMap<>();
        for (String file : List.of("all.jfr", "run.html", "run.collapsed")) {
            List<Object> command = new ArrayList<>(List.of("run", "-e", "ctimer", "--wall", "10ms", "-f", file));
            command.addAll(java);
            stderr.put(file, tagent.run(command.toArray()).assertSuccess().stderr());
        }
        assertEquals(2, eventsInPage("run.html").stream().filter(samples -> samples > 0).count());
        assertFalse(stderr.get("run.html").contains("one event"), stderr::toString);
        assertTrue(stderr.get("run.collapsed").lines().findFirst().orElseThrow().contains(WARNING), stderr::toString);
        assertEquals(1, stderr.get("run.collapsed").lines().filter(line -> line.contains("one event")).count());
        assertEveryFormat("report", "all.jfr", "all.jfr");
    }
}
