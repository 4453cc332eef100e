package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each kind of thread gets its own, whole name. */
class ThreadNamesTest {
    private static final String RECORD = "start,event=cpu,interval=200us,threads,file=out.collapsed";

    @TempDir Path folder;

    private Collapsed profile() throws Exception {
        return Collapsed.read(folder.resolve("out.collapsed"));
    }

    @EachJdk
    void longNamesMainAndTheJvmsOwnThreads(Jdk jdk) throws Exception {
        Result result = new Jvm(jdk, folder).flags("-XX:+UseParallelGC").agent(RECORD).run("Names").assertSuccess();
        Set<String> names = profile().byName().keySet();
        assertTrue(names.containsAll(Set.of("a".repeat(1024), "😀".repeat(1024), "b".repeat(1024) + "…")), names::toString);
        assertTrue(result.stderr().contains("1 sampled names cut at 1,024 characters"), result.stderr());
        assertEquals(Set.of("main"), profile().having("Names.inMain").byName().keySet());
        assertTrue(profile().named("C1 CompilerThread\\d+").total() > 0, names::toString);
        assertTrue(profile().named("GC Thread#\\d+|GC task thread#\\d+ \\(ParallelGC\\)|VM Thread").total() > 0, names::toString);
    }

    /** Many of these threads get their first sample before their ThreadStart. */
    @OldestAndNewestJdk
    void everyCutNameIsCounted(Jdk jdk) throws Exception {
        try (Scripted jvm = new Scripted(jdk, folder)) {
            jvm.run("start,interval=1ms,threads,file=out.collapsed", "numbered 1000 " + "x".repeat(2000), "stop");
            int cut = profile().named("\\d+x+…").byName().size();
            assertTrue(cut > 0);
            assertEquals(cut, jvm.status().get("names_truncated"));
        }
    }

    @Test
    void aReusedTidNeverInheritsAName() throws Exception {
        String[] namespace = {"unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"};
        assumeTrue(Child.run(folder, Stream.concat(Stream.of(namespace), Stream.of("true")).toArray(String[]::new)).exit() == 0);
        new Jvm(Jdk.newest(), folder).under(namespace).flags("-XX:-UsePerfData").agent(RECORD).run("ReusedTid").assertSuccess();
        Collapsed shared = profile().where(line -> line.tid() == 5000);
        assertEquals(Set.of("first"), shared.having("ReusedTid.first").byName().keySet());
        assertEquals(Set.of("second"), shared.having("ReusedTid.second").byName().keySet());
    }

    @OldestAndNewestJdk
    void nativeThreadsFollowTheirNames(Jdk jdk) throws Exception {
        Result result = new Jvm(jdk, folder).agent("start,interval=4ms,threads,file=out.collapsed").run("NativeNames").assertSuccess();
        assertEquals("set 0, OS name x任务任务\nanswer running\nstatus 0\nerror unknown\nnonsense 100\n", result.stdout());
        assertEquals(Set.of("os task a", "api task with a long name a"), profile().having("work_a").byName().keySet());
        assertEquals(Set.of("os task b", "api task with a long name b"), profile().having("work_b").byName().keySet());
        Set<String> names = profile().byName().keySet();
        assertTrue(names.containsAll(Set.of("x任务任务任务任务", "later", "a Java thread named from C")), names::toString);
    }

    @Test
    void aLibraryThatUsesTheCInterfaceWorksWithoutTheAgent() throws Exception {
        Result result = new Jvm(Jdk.newest(), folder).run("NativeNames").assertSuccess();
        assertEquals("set -1, OS name x任务任务\nstatus -1\nnonsense -1\n", result.stdout());
    }

    @EachJdk
    void theOsGetsTheSameNamesAsWithoutTheAgent(Jdk jdk) throws Exception {
        String without = new Jvm(jdk, folder).run("OsNames").assertSuccess().stdout();
        assertEquals(without, new Jvm(jdk, folder).agent("start").run("OsNames").assertSuccess().stdout());
        assertEquals(2 * 60, without.lines().count());
    }

    /** comm is the file that pthread_getname_np reads for another thread. */
    @Test
    void theAgentNamesItsThreads() throws Exception {
        try (Child child = new Jvm(Jdk.newest(), folder).agent("start,event=wall,timeout=1h").start("Work")) {
            child.awaitStdout("ready");
            Set<String> names = new TreeSet<>();
            try (Stream<Path> tasks = Files.list(Path.of("/proc/" + child.pid() + "/task"))) {
                for (Path task : tasks.toList()) {
                    names.add(Child.run(folder, "cat", task + "/comm").stdout().strip());
                }
            }
            assertTrue(names.containsAll(Set.of("tagent-collect", "tagent-timer", "tagent-wall")), names::toString);
        }
    }
}
