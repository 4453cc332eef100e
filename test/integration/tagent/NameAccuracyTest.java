package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The share of samples with the right name, for each way of renaming. The workload's stack tells which is right. */
class NameAccuracyTest {
    private static final String RECORD = "start,event=cpu,interval=500us,threads,file=out.collapsed";

    @TempDir Path folder;

    /** Inlined, a work method's range in the debug information can reach into the rename beside it. */
    private Jvm jvm(Jdk jdk, String... flags) {
        return new Jvm(jdk, folder).flags("-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,Tasks::work*").flags(flags);
    }

    private Collapsed profile() throws Exception {
        return Collapsed.read(folder.resolve("out.collapsed"));
    }

    private void assertRight(double percent, String what) throws Exception {
        long right = 0;
        long all = 0;
        for (char kind = 'A'; kind <= 'D'; kind++) {
            Collapsed inTask = profile().having("Tasks.work" + kind);
            right += inTask.named("job-" + kind + " of a long name \\d+").total();
            all += inTask.total();
        }
        String figure = "%s: %d of %d samples right (%.2f%%)".formatted(what, right, all, 100.0 * right / all);
        System.out.println(figure);
        assertTrue(all >= 50 && 100.0 * right >= percent * all, figure);
    }

    private void runTasks(Jvm jvm, String route, int microseconds, double percent, String what) throws Exception {
        Result result = jvm.agent(RECORD).run("Tasks", route, "" + microseconds, "" + 700_000 / microseconds).assertSuccess();
        assertEquals("", result.stdout());
        assertRight(percent, what + ", " + route + ", " + microseconds + " us");
    }

    @EachJdk
    void setNameOnItself(Jdk jdk) throws Exception {
        runTasks(jvm(jdk), "self", 100, 99.9, jdk.toString());
    }

    @EachJdk
    void setNameOnThreadsOlderThanTheAttach(Jdk jdk) throws Exception {
        try (Child child = jvm(jdk).start("Tasks", "self", "100", "10000", "wait")) {
            child.awaitStdout("ready").command("start,interval=4ms").send("go").awaitStdout("done");
            child.command("stop,threads,file=out.collapsed");
            assertEquals("ready\ndone\n", child.finish().assertSuccess().stdout());
        }
        assertRight(99.9, jdk + ", self after an attach, itimer, 100 us");
    }

    @EachJdk
    void setNameByAnotherThread(Jdk jdk) throws Exception {
        runTasks(jvm(jdk), "other", 1000, jdk.version() < 21 ? 99.9 : 93, jdk.toString());
    }

    @EachJdk
    void writtenThroughUnsafe(Jdk jdk) throws Exception {
        runTasks(jvm(jdk), "unsafe", 1000, 93, jdk.toString());
        runTasks(jvm(jdk), "unsafe", 10_000, 98, jdk.toString());
    }

    @EachJdk
    void virtualThreads(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() >= 21);
        runTasks(jvm(jdk), "virtual", 1000, 93, jdk.toString());
        runTasks(jvm(jdk), "virtual-each", 1000, 93, jdk.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers", "-XX:-CompactStrings",
            "-XX:+UseCompactObjectHeaders", "-XX:ObjectAlignmentInBytes=16", "-XX:HeapBaseMinAddress=64g", "-XX:+UseG1GC",
            "-XX:+UseParallelGC"})
    void everyHeapLayout(String flag) throws Exception {
        Jvm jvm = jvm(Jdk.newest(), "-XX:+IgnoreUnrecognizedVMOptions", "-Xshare:off", "-XX:-PrintWarnings", flag);
        runTasks(jvm, "unsafe", 100, 99, Jdk.newest() + " " + flag);
    }

    /** With ZGC the handler cannot read the heap, so the hook and the poller are on their own. */
    @Test
    void withoutReadingTheHeap() throws Exception {
        Jdk jdk = Jdk.newest();
        assumeTrue(jdk.version() >= 17);
        runTasks(jvm(jdk, "-XX:+UseZGC"), "self", 100, 99.9, jdk + " ZGC");
        runTasks(jvm(jdk, "-XX:+UseZGC"), "unsafe", 1000, 93, jdk + " ZGC");
        runTasks(jvm(jdk, "-XX:+UseZGC"), "unsafe", 10_000, 98, jdk + " ZGC");
        if (jdk.version() >= 21) {
            runTasks(jvm(jdk, "-XX:+UseZGC"), "other", 1000, 93, jdk + " ZGC");
            runTasks(jvm(jdk, "-XX:+UseZGC"), "virtual-each", 1000, 93, jdk + " ZGC");
        }
    }

    @Test
    void unnamedVirtualThreadsFoldIntoOneLabel() throws Exception {
        assumeTrue(Jdk.newest().version() >= 21);
        jvm(Jdk.newest()).agent(RECORD).run("VirtualNames").assertSuccess();
        Collapsed unnamed = profile().having("unnamedWork");
        assertEquals(Set.of("unnamed virtual thread"), unnamed.byName().keySet());
        assertEquals(0, unnamed.where(line -> line.tid() != 0).total());
    }
}
