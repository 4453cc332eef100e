package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Times in a profile against the JVM's own, and what is said where they cannot agree. */
class TrueTimesTest {
    @TempDir Path folder;

    private Collapsed profile() throws Exception {
        return Collapsed.read(folder.resolve("out.collapsed"));
    }

    /** To keep it quick, the tasks of 64 threads take 300 ms, and may be off by as much as one of a second: 50 ms. */
    @ParameterizedTest
    @CsvSource({"2, 1000, 250, 0", "2, 1000, 0, 2", "8, 1000, 60, 2", "64, 300, 10, 2"})
    void itimerGivesEachTaskItsOwnCpuTime(int threads, int millis, int shortTasks, int rivals) throws Exception {
        Result result;
        try (Child load = Child.busyLoops(folder, rivals)) {
            result = new Jvm(Jdk.newest(), folder).agent("start,threads,file=out.collapsed")
                    .run("FairShares", "" + threads, "" + millis, "" + shortTasks).assertSuccess();
            assertEquals(rivals > 0, load.isAlive());
        }
        Map<String, Long> sampled = profile().byName();
        List<String[]> truths = result.stdout().lines().map(line -> line.split(" ")).filter(words -> !words[0].equals("main")).toList();
        assertEquals(threads + (shortTasks > 0 ? 1 : 0), truths.size());
        for (String[] truth : truths) {
            double used = Long.parseLong(truth[1]) / 1e6;
            double margin = truth[0].equals("short") ? 0.05 * used + 10 * threads : 50;
            assertEquals(used, 10.0 * sampled.get(truth[0]), margin, () -> truth[0] + " in " + sampled);
        }
        assertFalse(result.stderr().contains("warning"), result::toString);
        Collapsed longTasks = profile().named("long-.*");
        assertTrue(longTasks.having("Work.burn").total() >= 0.95 * longTasks.total(), longTasks::toString);
    }

    @Test
    void aDumpHasTheTimeOfTheTaskThatIsRunning() throws Exception {
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            jvm.run("burn 1", "start,threads,interval=100ms,file=out.collapsed", "rename task", "burn 1000", "dump");
            assertEquals(10.5, profile().named("task").total(), 0.5);
        }
    }

    /** The kernel merges the signals of a thread that blocks them, which loses periods as its throttling does. */
    @Test
    void periodsThatPerfLeavesOutAreCounted() throws Exception {
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            jvm.run("burn 1", "start,event=cpu,interval=1ms,threads,file=out.collapsed", "rename task", "block-signals", "burn 500",
                    "unblock-signals", "burn 500", "stop");
            assertEquals(1000, profile().named("task").total(), 50);
        }
    }

    @Test
    void aGapBetweenTheSamplesAndTheProcessIsToldEverywhere() throws Exception {
        String words = "of CPU, but the process used";
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            jvm.run("block-signals", "start,event=ctimer,file=out.jfr", "burn 500", "stop", "dump,file=out.txt", "dump,file=out.html");
            assertEquals(500, (jvm.status().get("cpu_used_ns") - jvm.status().get("cpu_sampled_ns")) / 1e6, 150);
            assertTrue(jvm.finish().stderr().contains(words));
        }
        assertTrue(Files.readString(folder.resolve("out.txt")).contains(words));
        assertTrue(Files.readString(folder.resolve("out.html")).contains(words));
        assertTrue(new Launcher(folder).stdout("report", "out.jfr").contains(words));
        assertTrue(new Launcher(folder).run("report", "-o", "collapsed", "out.jfr").stderr().contains(words));
    }

    /** One wait is longer than a second, and the others are shorter than the interval. */
    @ParameterizedTest
    @CsvSource({"2000, 1", "5, 400"})
    void aWaitThatSignalsDoNotEndIsAWaitWithItsStack(int millis, int times) throws Exception {
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            jvm.run("start,event=wall,interval=20ms,threads,file=out.jfr", "rename task", "wait-for-disk " + millis + " " + times,
                    "rename after", "stop", "dump,file=out.collapsed");
        }
        Collapsed task = profile().named("task");
        assertEquals(0, task.having("[signal_blocked]").total());
        long waits = task.having("Script.waitUninterruptibly").total();
        assertTrue(waits >= 90, task::toString);
        long running = JfrReaders.samples(folder.resolve("out.jfr")).stream()
                .filter(event -> event.getEventType().getName().equals("jdk.ExecutionSample"))
                .filter(event -> event.getStackTrace().toString().contains("waitUninterruptibly")).count();
        assertTrue(running < waits / 2, running + " of " + waits);
    }

    @Test
    void anOverloadedWallClockStillGivesEachThreadItsTimeAndWarns() throws Exception {
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            jvm.run("idle 1", "start,event=wall,interval=2ms,threads,total,file=out.collapsed", "busy 300 2000", "sleep 500", "stop");
            long recorded = jvm.status().get("wall_ticks") * 2_000_000;
            assertEquals(recorded, profile().named("idle 0").total(), 0.02 * recorded);
            assertEquals(recorded, profile().named("main").total(), 0.02 * recorded);
            assertEquals(0, profile().named("busy").having("[signal_blocked]").total());
            assertTrue(jvm.child.stderr().contains("The wall clock could not keep up"), jvm.child.stderr());
        }
    }

    @Test
    void aProgramThatTakesTheWallSignalIsNamedAndSurvives() throws Exception {
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            jvm.run("start,event=itimer,wall=200ms,threads", "handle-signal 26", "burn 600");
            jvm.run("stop,event=wall,file=out.collapsed");
            String stderr = jvm.child.stderr();
            assertTrue(stderr.contains("libscript.so has taken SIGVTALRM over") && stderr.contains("signal=27/16"), stderr);
            assertTrue(jvm.status().get("stacks_unsignalled") > 0);
            assertTrue(profile().named("main").having("[stack_not_taken]").total() >= 2, profile().named("main")::toString);
        }
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            jvm.run("handle-signal 26").assertRefuses("start,event=itimer,wall", 103, "signal=27/16");
            jvm.run("start,event=itimer,wall=10ms,signal=27/16,threads", "burn 300", "stop,event=wall,file=out.collapsed");
            assertTrue(profile().named("main").having("Work.burn").total() >= 10);
        }
    }
}
