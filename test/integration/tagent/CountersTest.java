package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every signal becomes a sample or a counted drop, and every loss is told at stop. */
class CountersTest {
    @TempDir Path folder;
    private Figures counters;
    private Collapsed profile;

    private void stopAndBalance(Scripted jvm) throws Exception {
        counters = jvm.run("stop,threads,file=out.collapsed").status().assertBalanced();
        profile = Collapsed.read(folder.resolve("out.collapsed"));
        counters.assertWritten(profile);
        Scripted.checkNames(profile);
    }

    private void assertReported(Result result, String counter) {
        long lost = counters.get(counter);
        assertTrue(lost > 0, () -> "no " + counter + " in " + counters);
        assertTrue(result.stderr().lines().anyMatch(line -> line.startsWith("tagent: warning: " + lost + " ") && line.endsWith("(" + counter + ")")),
                result::stderr);
    }

    /** Holds the collector for ever longer, until the counter moves. */
    private void starveUntil(Scripted jvm, String counter, String step) throws Exception {
        for (int steps = 4; jvm.status().get(counter) == 0; steps *= 2) {
            assertTrue(steps < 1000, "no " + counter);
            jvm.run("starve");
            for (int i = 0; i < steps; i++) {
                jvm.run(step);
            }
            jvm.run("tasks 2", "feed");
        }
    }

    @Test
    void withoutLossNothingIsReported() throws Exception {
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            stopAndBalance(jvm.run("start,event=ctimer,interval=1ms").sample(50));
            assertEquals(counters.get("signals") + counters.get("repeats"), counters.get("samples"));
            assertFalse(jvm.finish().stderr().contains("warning"));
        }
    }

    @Test
    void aStarvedCollectorCostsStacksButNoSampleOrName() throws Exception {
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            starveUntil(jvm.run("start,event=cpu,interval=1ms,jstackdepth=8000"), "stacks_shed", "descend 6000");
            stopAndBalance(jvm);
            assertEquals(0, counters.get("dropped_ring_full"));
            assertTrue(profile.having("[collector_behind]").total() >= counters.get("stacks_shed"));
            assertTrue(profile.having("[collector_behind]").named("(red|green|blue) .*").total() > 0, "shed samples keep their names");
            assertReported(jvm.finish(), "stacks_shed");
        }
    }

    @Test
    void aFullRingDropsSamplesAndRecovers() throws Exception {
        try (Scripted jvm = new Scripted(Jdk.oldest(), folder)) {
            starveUntil(jvm.run("idle 500", "start,event=wall,interval=1ms"), "dropped_ring_full", "burn 100");
            stopAndBalance(jvm.run("descend 3"));
            assertTrue(profile.having("Churn.descend").total() > 0, "stacks come back");
            assertReported(jvm.finish(), "dropped_ring_full");
        }
    }

    @Test
    void atMemlimitSamplesAreStillCounted() throws Exception {
        try (Scripted jvm = new Scripted(Jdk.newest(), folder)) {
            jvm.run("start,event=cpu,interval=100us,memlimit=64k");
            jvm.child.await("memlimit", () -> jvm.run("tasks 2").status().get("names_memlimit") > 0 && jvm.status().get("stacks_memlimit") > 0);
            stopAndBalance(jvm);
            assertEquals(counters.get("signals"), counters.get("samples"));
            assertTrue(profile.having("[memlimit reached]").total() >= counters.get("stacks_memlimit"));
            assertTrue(profile.named(".*memlimit reached.*").total() >= counters.get("names_memlimit"));
            Result result = jvm.finish();
            assertReported(result, "names_memlimit");
            assertReported(result, "stacks_memlimit");
        }
    }

    @Test
    void threadsWithoutATimerAreCounted() throws Exception {
        try (Scripted jvm = new Scripted(new Jvm(Jdk.newest(), folder).agent("").under("prlimit", "--sigpending=0"))) {
            stopAndBalance(jvm.run("idle 20", "start,event=ctimer", "burn 20"));
            assertTrue(counters.get("threads_unsampled") > 20);
            assertReported(jvm.finish(), "threads_unsampled");
        }
    }
}
