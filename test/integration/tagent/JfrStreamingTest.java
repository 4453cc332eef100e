package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedThread;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is particular to a file that is written as samples come. */
class JfrStreamingTest {
    @TempDir
    Path folder;

    private static void assertRightNames(Collapsed samples, double share) {
        long right = 0;
        for (char kind = 'A'; kind <= 'D'; kind++) {
            right += samples.having("Tasks.work" + kind).named("job-" + kind + ".*").total();
        }
        long all = samples.where(line -> line.frames().stream().anyMatch(frame -> frame.matches("Tasks.work[A-D].*"))).total();
        assertTrue(all >= 100 && right >= share * all, right + " of " + all);
    }

    /** Each name is new, so the agent forgets its tables several times, and their ids start again. */
    @Test
    void uniqueNamesStayRightWhenTablesAreReplaced() throws Exception {
        new Jvm(Jdk.newest(), folder).agent("start,event=ctimer,interval=1ms,memlimit=256k,file=out.jfr")
                .run("Tasks", "self", "100", "20000").assertSuccess();
        Path file = folder.resolve("out.jfr");
        assertTrue(JfrReaders.events(file, "tagent.Clock").size() >= 2);
        Collapsed samples = JfrReaders.byJdk(Jdk.newest(), file);
        assertRightNames(samples, 0.999);
        assertEquals(samples.byName(), JfrReaders.byJmc(file).byName());
        assertEquals(samples.byName(), JfrReaders.byConverter(file).byName());
        // One of the JVM's own threads has a start too if it happens to be sampled, but no Java id or name.
        assertEquals(List.of("worker-0", "worker-1"), JfrReaders.events(file, "jdk.ThreadStart").stream()
                .map(RecordedEvent::getThread).filter(thread -> thread.getJavaThreadId() > 0)
                .map(RecordedThread::getJavaName).filter(name -> name.matches("worker.*|job.*")).sorted().toList());
    }

    @Test
    void theFilesOfALoopCanBeJoined() throws Exception {
        Jvm jvm = new Jvm(Jdk.newest(), folder).agent("start,event=ctimer,interval=1ms,loop=1s,file=part-%n.jfr");
        try (Child child = jvm.start("Tasks", "self", "100", "100000000", "wait")) {
            child.awaitStdout("ready").send("go").await("four files", () -> Files.exists(folder.resolve("part-3.jfr"))).command("stop");
        }
        List<Path> parts = new ArrayList<>();
        Path joined = Files.createFile(folder.resolve("joined.jfr"));
        for (Path part; Files.exists(part = folder.resolve("part-" + parts.size() + ".jfr")); parts.add(part)) {
            Files.write(joined, Files.readAllBytes(part), StandardOpenOption.APPEND);
        }
        assertTrue(parts.size() >= 3, parts::toString);
        assertIterableEquals(JfrReaders.byJdk(Jdk.newest(), parts).stream().flatMap(part -> part.lines().stream()).toList(),
                JfrReaders.byJdk(Jdk.newest(), joined).lines());
        assertEquals(2, JfrReaders.events(joined, "jdk.ThreadStart").stream()
                .filter(start -> start.getThread().getOSName().startsWith("worker")).count());
    }

    @Test
    void resumeGoesOnInTheSameFile() throws Exception {
        Path file = folder.resolve("out-0.jfr");
        Collapsed before;
        try (Child child = new Jvm(Jdk.newest(), folder).agent("start,event=ctimer,file=out-%n.jfr").start("AwkwardTasks", "0.5")) {
            child.awaitStdout("ready").command("stop");
            before = JfrReaders.byJmc(file);
            child.command("resume,group=^job-(.).*").send("go").awaitStdout("done");
            // Another spelling of the stream's path must not replace the file under the stream.
            child.command("dump,file=./out-0.jfr").command("stop").command("resume").command("stop,threads,file=all.collapsed");
            assertFalse(child.finish().assertSuccess().stderr().contains("replaced"));
        }
        Collapsed all = JfrReaders.byJdk(Jdk.newest(), file);
        assertTrue(all.named("main").total() >= before.named("main").total() && all.named("[ABC]").total() >= 20);
        assertEquals(all.byName(), Collapsed.read(folder.resolve("all.collapsed")).byName());
        assertEquals(3, JfrReaders.events(file, "tagent.Clock").size());
        assertEquals(1, JfrReaders.events(file, "jdk.ThreadStart", "tagent.ThreadRunning").stream()
                .filter(start -> start.getThread().getOSName().equals("main")).count());
        assertFalse(Files.exists(folder.resolve("out-1.jfr")));
    }

    @Test
    void aGroupAtTheStartKeepsTheNameOutOfTheFile() throws Exception {
        Jvm jvm = new Jvm(Jdk.oldest(), folder).flags("-Dnote=of a long name")
                .agent("start,interval=1ms,file=out.jfr,group=^(job-.) of a long name.*,group=^(work)er-.*");
        try (Child child = jvm.start("Tasks", "self", "100", "8000", "wait of a long name")) {
            child.awaitStdout("ready").send("go").awaitStdout("done").command("stop").command("dump,file=out.collapsed");
            child.finish().assertSuccess();
        }
        Path file = folder.resolve("out.jfr");
        String bytes = Files.readString(file, StandardCharsets.ISO_8859_1);
        assertFalse(bytes.contains("of a long") || bytes.contains("worker-"));
        Collapsed samples = JfrReaders.byJmc(file);
        assertRightNames(samples, 0.99);
        Collapsed dumped = Collapsed.read(folder.resolve("out.collapsed"));
        assertEquals(Set.of("job-A", "job-B", "job-C", "job-D"), dumped.named("job.*").byName().keySet());
        assertEquals(samples.byName(), dumped.byName());
        assertTrue(dumped.named("job.*").lines().stream().allMatch(line -> line.tid() == 0));
    }

    private static Map<String, Long> byState(Path file, String name) throws Exception {
        return JfrReaders.samples(file).stream().filter(sample -> sample.getThread("sampledThread").getOSName().matches(name))
                .collect(Collectors.groupingBy(sample -> sample.getString("state"), TreeMap::new,
                        Collectors.summingLong(sample -> sample.hasField("samples") ? sample.getInt("samples") : 1)));
    }

    @Test
    void wallSamplesStandApartFromCpuSamplesAndIdleThreadsAreCheap() throws Exception {
        new Jvm(Jdk.newest(), folder).agent("start,event=ctimer,wall=20ms,file=out.jfr").run("Waiters", "300", "1500").assertSuccess();
        Path file = folder.resolve("out.jfr");
        Map<String, Long> main = byState(file, "main");
        Map<String, Long> parked = byState(file, "parked-.*");
        Collapsed cpu = JfrReaders.byConverter(file, "--cpu");
        Collapsed wall = JfrReaders.byConverter(file, "--wall");
        assertTrue(main.get("STATE_DEFAULT") >= 100 && main.get("STATE_RUNNABLE") >= 20, main::toString);
        assertEquals(main.get("STATE_DEFAULT"), cpu.named("main").total());
        assertEquals(main.get("STATE_RUNNABLE") + main.getOrDefault("STATE_SLEEPING", 0L), wall.named("main").total());
        assertEquals(parked.get("STATE_SLEEPING"), JfrReaders.byConverter(file, "--state", "sleeping").named("parked-.*").total());
        assertEquals(300, wall.having("Waiters.idle").byName().size());
        assertEquals(cpu.total() + wall.total(), JfrReaders.byJmc(file).total());
        assertTrue(JfrReaders.samples(file).size() < wall.total() / 5);
    }

    @Test
    void withWallAloneRunningThreadsAreExecutionSamples() throws Exception {
        new Jvm(Jdk.oldest(), folder).agent("start,event=wall,interval=10ms,file=out.jfr").run("Waiters", "2", "500").assertSuccess();
        Path file = folder.resolve("out.jfr");
        List<RecordedEvent> running = JfrReaders.events(file, "jdk.ExecutionSample");
        assertTrue(running.size() >= 10);
        assertEquals(Set.of("STATE_RUNNABLE"), running.stream().map(sample -> sample.getString("state")).collect(Collectors.toSet()));
        assertEquals(JfrReaders.byJmc(file).byName(), JfrReaders.byConverter(file, "--wall").byName());
        assertEquals(0, JfrReaders.byConverter(file, "--cpu").total());
    }

    @Test
    void virtualThreadsAreMarkedAndHaveTheirOwnIds() throws Exception {
        assumeTrue(Jdk.newest().version() >= 21);
        new Jvm(Jdk.newest(), folder).agent("start,interval=1ms,file=out.jfr").run("Tasks", "virtual-each", "20000", "30").assertSuccess();
        List<RecordedThread> threads = JfrReaders.samples(folder.resolve("out.jfr")).stream()
                .map(sample -> sample.getThread("sampledThread")).toList();
        Map<Long, Set<String>> namesOfId = threads.stream().filter(thread -> thread.getJavaThreadId() > 0).collect(
                Collectors.groupingBy(RecordedThread::getJavaThreadId, Collectors.mapping(RecordedThread::getJavaName, Collectors.toSet())));
        List<RecordedThread> jobs = threads.stream().filter(thread -> thread.getOSName().startsWith("job-")).toList();
        assertTrue(jobs.size() >= 30);
        for (RecordedThread job : jobs) {
            assertTrue(job.getBoolean("virtual"));
            assertEquals(Set.of(job.getJavaName()), namesOfId.get(job.getJavaThreadId()));
        }
        assertTrue(threads.stream().filter(thread -> thread.getOSName().equals("main")).noneMatch(thread -> thread.getBoolean("virtual")));
    }
}
