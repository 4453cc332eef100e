package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A recording's life, and where its profile goes. */
class CommandsTest {
    @TempDir Path folder;

    private Jvm jvm() {
        return new Jvm(Jdk.newest(), folder);
    }

    private Collapsed read(String file) throws IOException {
        return Collapsed.read(folder.resolve(file));
    }

    private List<String> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }

    @EachJdk
    void theDefaultFileIsWrittenAtExitAndOneLineSaysWhere(Jdk jdk) throws Exception {
        try (Child child = new Jvm(jdk, folder).agent("start,threads").start("Endings", "task", "exit")) {
            String file = "tagent-" + child.pid() + ".collapsed";
            assertEquals(new Result(7, "", "tagent: wrote " + folder.toRealPath().resolve(file) + "\n"), child.finish());
            assertEquals(List.of(file), files());
            assertTrue(read(file).named("task").having("java/lang/Thread.run").having("Work.burn").total() > 0);
        }
    }

    @ParameterizedTest
    @CsvSource({"TERM, 143", "INT, 130"})
    void aSignalThatEndsTheJvmStillWritesTheProfile(String signal, int exit) throws Exception {
        try (Child child = jvm().agent("start,file=out.collapsed").start("Work")) {
            Status.awaitSamples(child.awaitStdout("ready"), 10).signal(signal);
            child.await("the JVM's end", () -> !child.isAlive());
            assertEquals(exit, child.finish().exit());
            assertTrue(read("out.collapsed").total() >= 10);
        }
    }

    @Test
    void jcmdWorksWithColonsOrQuotesAndItsCutIsExplained() throws Exception {
        assumeTrue(Jdk.newest().version() >= 11);
        try (Child child = jvm().start("Work")) {
            child.awaitStdout("ready");
            assertTrue(jcmd(child, "start,event=itimer").contains("return code: 100"));
            assertTrue(child.stderr().matches("tagent: error: event needs a value. jcmd cuts .* event:EVENT.*'\"start,event=EVENT\"'\n"),
                    child.stderr());
            assertTrue(jcmd(child, "start,event:itimer,threads").contains("return code: 0"));
            Status.awaitSamples(child, 10);
            assertTrue(jcmd(child, "\"stop,threads,file=" + folder.resolve("a\\,b.collapsed") + "\"").contains("return code: 0"));
            assertTrue(read("a,b.collapsed").named("main").total() > 0);
            assertEquals("ready\n", child.finish().assertSuccess().stdout());
        }
    }

    private String jcmd(Child child, String options) throws Exception {
        return Child.run(folder, Jdk.newest().tool("jcmd"), "" + child.pid(), "JVMTI.agent_load", Project.AGENT.toString(), options).stdout();
    }

    @OldestAndNewestJdk
    void dumpGoesOnResumeKeepsAndStartForgets(Jdk jdk) throws Exception {
        try (Child child = new Jvm(jdk, folder).env("LABEL", "x").start("Work")) {
            assertEquals("idle", Status.of(child.awaitStdout("ready")).state());
            Status.awaitSamples(child.command("start,interval=4ms,file=%{LABEL}-%n.collapsed"), 30).command("dump");
            Status.awaitSamples(child, 10).command("stop");
            long atStop = Status.of(child).periods();
            assertEquals(atStop, read("x-1.collapsed").total());
            assertTrue(read("x-0.collapsed").total() + 10 <= atStop);
            assertTrue(read("x-1.collapsed").lines().stream().noneMatch(line -> "main".equals(line.name())));

            child.command("dump,threads,total,file=again.collapsed");
            assertEquals(atStop * 4_000_000, read("again.collapsed").total());
            assertTrue(read("again.collapsed").named("main").total() > 0);

            Status.awaitSamples(child.command("resume"), 10).command("stop");
            assertEquals(new Status("stopped, event=itimer, interval=4000us", Status.of(child).counters()), Status.of(child));
            assertTrue(read("x-2.collapsed").total() >= atStop + 10);

            child.command("start,interval=1h").command("stop,file=new.collapsed");
            assertEquals(0, read("new.collapsed").total());
            child.finish().assertSuccess();
            assertEquals(List.of("again.collapsed", "new.collapsed", "x-0.collapsed", "x-1.collapsed", "x-2.collapsed"), files());
        }
    }

    @Test
    void timeoutStopsAndLogsWhereItIsTold() throws Exception {
        try (Child child = jvm().agent("start,timeout=300ms,file=out-%p-%t.collapsed,log=log.txt").start("Work")) {
            child.awaitStdout("ready").await("the stop", () -> Status.of(child).state().startsWith("stopped,"));
            assertEquals("", child.finish().assertSuccess().stderr());
            assertTrue(files().get(1).matches("out-" + child.pid() + "-\\d{8}-\\d{6}.collapsed"), files().toString());
            assertEquals("tagent: wrote " + folder.toRealPath().resolve(files().get(1)) + "\n", Files.readString(folder.resolve("log.txt")));
        }
    }

    @Test
    void loopNeverReplacesAFileWithTheSameTime() throws Exception {
        List<Path> earlier = new ArrayList<>();
        try (Child child = jvm().env("TZ", "UTC").start("Work")) {
            child.awaitStdout("ready").command("start,loop=1s,file=%t.collapsed");
            for (int second = 2; second < 120; second++) {
                String name = LocalDateTime.now(ZoneOffset.UTC).plusSeconds(second).format(DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss"));
                earlier.add(Files.writeString(folder.resolve(name + ".collapsed"), "earlier 1\n"));
            }
            Thread.sleep(3200);
            child.finish().assertSuccess();
        }
        for (Path file : earlier) {
            assertEquals("earlier 1\n", Files.readString(file));
        }
    }

    @Test
    void quietSaysNothingAndAPipeIsWrittenDirectly() throws Exception {
        Child.run(folder, "mkfifo", "pipe").assertSuccess();
        try (Child reader = new Child(folder, Map.of(), List.of("sh", "-c", "cat pipe > copy"))) {
            assertEquals(new Result(0, "ready\n", ""), jvm().agent("start,quiet,file=pipe").run("Work", "200"));
            reader.finish().assertSuccess();
        }
        assertTrue(read("copy").having("Work.burn").total() > 0);
        assertFalse(Files.isRegularFile(folder.resolve("pipe")));
    }

    @OldestAndNewestJdk
    void aChildJvmDoesNotOverwriteItsParentsFile(Jdk jdk) throws Exception {
        new Jvm(jdk, folder).env("JAVA_TOOL_OPTIONS", "-agentpath:" + Project.AGENT + "=start,threads,file=out.collapsed")
                .run("Endings", "in the parent", "child").assertSuccess();
        assertEquals(2, files().size(), files().toString());
        assertTrue(files().get(0).matches("out-\\d+.collapsed"));
        assertTrue(read(files().get(0)).named("in the child").total() > 0);
        assertTrue(read("out.collapsed").named("in the parent").total() > 0);
    }

    @Test
    void jstackdepthCutsStacksVisibly() throws Exception {
        jvm().agent("start,jstackdepth=2,file=out.collapsed,threads").run("Work", "200").assertSuccess();
        Collapsed spinning = read("out.collapsed").having("Work.spin");
        assertTrue(spinning.total() > 0);
        assertEquals(0, spinning.having("Work.main").total());
        assertEquals(spinning.total(), spinning.having("truncated]").total());
    }
}
