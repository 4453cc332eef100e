package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WallClockTest {
    @TempDir Path folder;

    private Collapsed profile() throws Exception {
        return Collapsed.read(folder.resolve("out.collapsed"));
    }

    @OldestAndNewestJdk
    void waitsAreChargedToTheNameOfTheirMoment(Jdk jdk) throws Exception {
        new Jvm(jdk, folder).agent("start,event=wall,interval=1ms,threads,file=out.collapsed").run("Waits", "tasks").assertSuccess();
        long all = profile().having("Waits.waitA").total() + profile().having("Waits.waitB").total();
        long right = profile().having("Waits.waitA").named("job-A \\d+").total() + profile().having("Waits.waitB").named("job-B \\d+").total();
        System.out.printf("%s, wall, 3 ms waits: %d of %d samples right%n", jdk, right, all);
        assertTrue(all > 500 && right == all, right + " of " + all);

        Map<String, Long> parked = profile().having("LockSupport.park").byName();
        assertTrue(parked.get("parked-0") > 100 && parked.get("renamed while parked") > 100, parked::toString);
        assertEquals(parked.get("parked-1"), parked.get("parked-0") + parked.get("renamed while parked"), 0.1 * parked.get("parked-1"));
        assertTrue(parked.get("parked-1") >= 0.9 * all, "each thread has its full share");
    }

    @Test
    void aStackIsNotRepeatedAfterItsThreadMovedOn() throws Exception {
        new Jvm(Jdk.newest(), folder).agent("start,event=wall,threads,file=out.collapsed").run("Waits", "moves").assertSuccess();
        long brief = profile().having("briefWait").total();
        long lengthy = profile().having("longWait").total();
        assertTrue(lengthy > 1000 && brief < lengthy / 10, brief + " in the brief wait, " + lengthy + " in the long one");
    }

    @Test
    void threadsOutsideTheFilterThatWakeBrieflyAreWaiting() throws Exception {
        new Jvm(Jdk.newest(), folder).agent("start,wall=20ms,filter=none,filtered_names,file=out.jfr").run("Waits", "tasks").assertSuccess();
        long running = JfrReaders.events(folder.resolve("out.jfr"), "jdk.ExecutionSample").stream().filter(WallClockTest::isOfAJob).count();
        long waiting = JfrReaders.events(folder.resolve("out.jfr"), "profiler.WallClockSample").stream().filter(WallClockTest::isOfAJob).count();
        assertTrue(running < waiting / 4, running + " running, " + waiting + " waiting");
    }

    private static boolean isOfAJob(RecordedEvent sample) {
        return String.valueOf(sample.getThread("sampledThread").getJavaName()).startsWith("job-");
    }

    @OldestAndNewestJdk
    void nativeThreadsThatSleepHaveTheirNames(Jdk jdk) throws Exception {
        new Jvm(jdk, folder).agent("start,wall=10ms,threads,file=out.collapsed").run("NativeNames", "sleepers").assertSuccess();
        assertTrue(profile().named("named asleep").total() >= 20, profile().byName()::toString);
        assertEquals(Set.of("own name"), profile().having("sleep_after_leaving").byName().keySet());
        assertEquals(Set.of("unnamed: Java launcher"), profile().having("JLI_Launch").byName().keySet());
    }

    @Test
    void idleThreadsGetNoSignals() throws Exception {
        try (Child child = new Jvm(Jdk.newest(), folder).start("Tasks", "self", "100", "1", "wait")) {
            child.awaitStdout("ready").command("start,wall=5ms");
            Thread.sleep(500);
            Map<String, Long> counters = Status.of(Status.awaitSamples(child, 2000)).counters();
            assertTrue(counters.get("repeats") > 2 * counters.get("signals"), counters::toString);
        }
    }

    /** A wait that restarts in full at each signal would never end. */
    @EachJdk
    void timedWaitsNeitherEndEarlyNorGoOnForEver(Jdk jdk) throws Exception {
        Result result = new Jvm(jdk, folder).agent("start,event=wall,interval=1ms,threads,file=out.collapsed").run("Waits", "timeouts").assertSuccess();
        List<String> waits = result.stdout().lines().toList();
        assertEquals(4, waits.size(), result::toString);
        for (String wait : waits) {
            assertTrue(Long.parseLong(wait.split(" ")[1]) >= 495, wait);
            assertTrue(profile().named(wait.split(" ")[0]).total() > 100, wait);
        }
    }
}
