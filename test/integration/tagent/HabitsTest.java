package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The effect of async-profiler's options on a real JVM. The unit test habits has the whole table. */
class HabitsTest {
    @TempDir Path folder;

    private Collapsed record(Scripted jvm, String options, String... steps) throws Exception {
        jvm.run("start,threads,file=out.collapsed," + options).run(steps).run("stop");
        return Collapsed.read(folder.resolve("out.collapsed"));
    }

    @Test
    void threadsAreChosenByListsOfNames() throws Exception {
        String[] steps = {"named a", "named b", "named c", "named a,b"};
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            for (List<String> choice : List.of(List.of("filter=a\\,b", "a b a,b"), List.of("filter=b;c", "b c"), List.of("ithread=a*", "a a,b"),
                    List.of("xthread=a*,xthread=b", "c"))) {
                Collapsed profile = record(jvm, "cpu,interval=500u," + choice.get(0), steps);
                assertEquals(Set.of(choice.get(1).split(" ")), profile.having("Work.burn").byName().keySet(), choice.get(0));
            }
        }
    }

    @Test
    void cstackNoLeavesNativeFramesOutAndAlluserTheKernel() throws Exception {
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            assertTrue(record(jvm, "cpu,interval=1ms,cstack=dwarf", "work-in-c").having("unexported_work").total() > 0);
            Collapsed without = record(jvm, "cpu,interval=1ms,cstack=no", "work-in-c");
            assertTrue(without.having("Script.workInC").total() > 0 && without.having("unexported_work").total() == 0, without::toString);

            long whole = record(jvm, "event=cpu-clock,interval=1ms", "work-in-kernel 300").named("main").total();
            long user = record(jvm, "alluser,interval=1ms", "work-in-kernel 300").named("main").total();
            boolean hasPerf = !jvm.child.stderr().contains("perf");
            assertTrue(hasPerf ? whole > 250 && user < 60 : jvm.child.stderr().contains("perf is not available") || user < 60, whole + " " + user);
        }
    }

    @Test
    void nobatchWritesEachWallSampleAsAnExecutionSample() throws Exception {
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            jvm.run("idle 1", "start,event=wall,interval=10ms,nobatch,file=out.jfr", "sleep 300", "stop", "dump,threads,file=out.collapsed");
            long periods = jvm.status().get("samples") + jvm.status().get("overruns");
            assertEquals(List.of("jdk.ExecutionSample=" + periods), JfrReaders.samples(folder.resolve("out.jfr")).stream()
                    .collect(Collectors.groupingBy(event -> event.getEventType().getName(), Collectors.counting()))
                    .entrySet().stream().map(Object::toString).toList());
            assertEquals(periods, Collapsed.read(folder.resolve("out.collapsed")).total());
        }
        String summary = new Launcher(folder).stdout("report", "out.jfr");
        assertTrue(summary.contains("of thread time") && !summary.contains("of CPU"), summary);
    }

    @Test
    void whatMeansSomethingElseThereGetsAWarning() throws Exception {
        try (Child jvm = new Jvm(Jdk.newest(), folder).start("Work")) {
            Result result = new Launcher(folder).run("start", "-i", "10m", "--log", "debug", jvm.awaitStdout("ready")).assertSuccess();
            assertTrue(result.stderr().contains("the interval is in minutes") && result.stderr().contains("-L debug"), result::toString);
            assertTrue(Files.exists(folder.resolve("debug")) && Status.of(jvm).state().contains("interval=600000000us"));
            jvm.command("stop");
            assertFalse(new Launcher(folder).run("start", "-i", "10min", jvm).assertSuccess().stderr().contains("warning"));
        }
    }
}
