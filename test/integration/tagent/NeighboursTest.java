package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.EventSet;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Beside other agents, both work, or tagent refuses and says why. */
class NeighboursTest {
    private static final String START = "start,event=cpu,interval=1ms,threads,file=out.collapsed";
    private static final String ON_ANOTHER_SIGNAL = "start,event=ctimer,signal=40,interval=1ms,threads,file=out.collapsed";
    private static final String CPU_TIME_RECORDING = "jdk.CPUTimeSample#enabled=true,jdk.CPUTimeSample#throttle=4ms,filename=jdk.jfr";

    @TempDir Path folder;

    private Result assertWorks(Scripted jvm) throws Exception {
        Result result = jvm.sample(100).finish();
        Scripted.assertNamedTasks(folder.resolve("out.collapsed"));
        return result;
    }

    private void assertRecorded(String event) throws Exception {
        assertTrue(RecordingFile.readAllEvents(folder.resolve("jdk.jfr")).stream().anyMatch(e -> e.getEventType().getName().equals(event)), event);
    }

    /** Not itimer: while tagent's handler runs, the kernel may give a signal for the process to another thread. */
    private String asyncProfiler() {
        return "start,event=ctimer,signal=27,interval=4ms,collapsed,file=" + folder.resolve("theirs.collapsed");
    }

    @OldestAndNewestJdk
    void theFlightRecorder(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() > 8 || Files.exists(jdk.home().resolve("jre/lib/jfr.jar")), "this JDK has no recorder");
        try (Scripted jvm = new Scripted(new Jvm(jdk, folder).agent(START).flags("-XX:StartFlightRecording=settings=profile,filename=jdk.jfr"))) {
            assertWorks(jvm.run("burn 400"));
            assertRecorded("jdk.ExecutionSample");
        }
    }

    @Test
    void theCpuTimeSamplerCameFirst() throws Exception {
        assumeTrue(Jdk.newest().version() >= 25, "needs JDK 25");
        try (Scripted jvm = new Scripted(Jdk.newest(), folder, "-XX:StartFlightRecording=" + CPU_TIME_RECORDING)) {
            jvm.run("burn 1").assertRefuses(START, 103, "event=ctimer,signal=40");
            assertWorks(jvm.run(ON_ANOTHER_SIGNAL));
            assertRecorded("jdk.CPUTimeSample");
        }
    }

    /** The recorder starts after the agents. One of the two goes without, and that one says so. */
    @Test
    void theCpuTimeSamplerComesSecond() throws Exception {
        assumeTrue(Jdk.newest().version() >= 25, "needs JDK 25");
        try (Scripted jvm = new Scripted(new Jvm(Jdk.newest(), folder).agent(START).flags("-XX:StartFlightRecording=" + CPU_TIME_RECORDING))) {
            Result result = jvm.run("tasks 10").finish();
            if (!result.stderr().contains("event=ctimer,signal=40")) {
                assertTrue(result.stdout().contains("CPUTimeSample"), result::toString);
                Scripted.assertNamedTasks(folder.resolve("out.collapsed"));
            }
        }
    }

    @OldestAndNewestJdk
    void asyncProfilerCameFirst(Jdk jdk) throws Exception {
        try (Scripted jvm = new Scripted(jdk, folder, "-agentpath:" + Project.asyncProfiler() + "=" + asyncProfiler())) {
            jvm.run("burn 1").assertRefuses(START, 103, "libasyncProfiler.so");
            assertWorks(jvm.run(ON_ANOTHER_SIGNAL));
            assertTrue(Collapsed.read(folder.resolve("theirs.collapsed")).having("SoakNames.").total() > 0);
        }
    }

    @OldestAndNewestJdk
    void asyncProfilerComesSecond(Jdk jdk) throws Exception {
        try (Scripted jvm = new Scripted(jdk, folder)) {
            assertEquals(0, jvm.run(START).sample(100).child.attach(Project.asyncProfiler(), asyncProfiler()));
            jvm.run("tasks 2", "stop");
            assertTrue(jvm.child.stderr().contains("libasyncProfiler.so has taken SIGPROF over"), jvm.child.stderr());
            assertWorks(jvm.run(ON_ANOTHER_SIGNAL, "descend 3"));
            assertTrue(Collapsed.read(folder.resolve("theirs.collapsed")).having("Churn.descend").total() > 0, "our stop left theirs running");
        }
    }

    private static VirtualMachine debug(Child jvm) throws Exception {
        jvm.await("the debugger's port", () -> jvm.stdout().matches("(?s).*address: \\d+\n.*"));
        AttachingConnector socket = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(connector -> connector.name().endsWith("SocketAttach")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = socket.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(jvm.stdout().replaceAll("(?s).*address: (\\d+).*", "$1"));
        try {
            return socket.attach(arguments);
        } catch (IOException refused) {
            jvm.await("a signal in the handshake as the cause of " + refused, () -> jvm.stderr().contains("timeout during handshake"));
            return socket.attach(arguments);
        }
    }

    /** A breakpoint suspends every Java thread, the collector among them. */
    @OldestAndNewestJdk
    void aDebugger(Jdk jdk) throws Exception {
        try (Scripted jvm = new Scripted(new Jvm(jdk, folder).agent(START)
                .flags("-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"))) {
            VirtualMachine debuggee = debug(jvm.run("tasks 1").child);
            debuggee.eventRequestManager()
                    .createBreakpointRequest(debuggee.classesByName("SoakNames").get(0).methodsByName("red").get(0).location()).enable();
            jvm.child.send("0 tasks 1");
            for (int hits = 0; hits < 20;) {
                EventSet events = debuggee.eventQueue().remove(120_000);
                if (events.eventIterator().next() instanceof BreakpointEvent hit) {
                    assertTrue(hit.thread().name().startsWith("red "));
                    hits++;
                }
                events.resume();
            }
            // Even without tagent, a debugger that leaves as a thread hits a breakpoint can leave the JVM suspended.
            debuggee.eventRequestManager().deleteAllBreakpoints();
            jvm.child.await("the end of the tasks", () -> {
                debuggee.resume();
                return jvm.child.stdout().contains("<0>");
            });
            debuggee.dispose();
            assertWorks(jvm);
        }
    }

    /** tagent leaves the JVM's reports of virtual threads off. An agent that wants them gets them, whenever it comes. */
    @EachJdk
    void anAgentThatFollowsVirtualThreads(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() >= 21);
        Path follower = Project.BUILD.resolve("test/libvirtual_events.so");
        Map<String, Jvm> arrivals = Map.of("before", new Jvm(jdk, folder).flags("-agentpath:" + follower).agent(START),
                "after", new Jvm(jdk, folder).agent(START).flags("-agentpath:" + follower), "attached", new Jvm(jdk, folder).agent(START));
        for (Map.Entry<String, Jvm> arrival : arrivals.entrySet()) {
            try (Child child = arrival.getValue().start("Tasks", "virtual-each", "1000", "100", "wait")) {
                child.awaitStdout("ready");
                if (arrival.getKey().equals("attached")) {
                    assertEquals(0, child.attach(follower, ""));
                }
                Result result = child.send("go").awaitStdout("done").finish().assertSuccess();
                assertTrue(result.stdout().contains("200 virtual threads started"), () -> arrival.getKey() + ": " + result);
                assertTrue(TaskNames.of(Collapsed.read(folder.resolve("out.collapsed"))).right() > 0);
            }
        }
    }

    @OldestAndNewestJdk
    void jacoco(Jdk jdk) throws Exception {
        try (Scripted jvm = new Scripted(new Jvm(jdk, folder).flags("-javaagent:" + Project.jar("org.jacoco.agent-runtime") + "=destfile=coverage.exec")
                .agent(START))) {
            assertWorks(jvm);
            assertTrue(Files.readString(folder.resolve("coverage.exec"), StandardCharsets.ISO_8859_1).contains("SoakNames"));
        }
    }

    @OldestAndNewestJdk
    void aSecondCopyOfTagent(Jdk jdk) throws Exception {
        Path copy = Files.copy(Project.AGENT, folder.resolve("libtagent.so"));
        try (Scripted jvm = new Scripted(new Jvm(jdk, folder).agent(START))) {
            assertEquals(103, jvm.run("burn 1").child.attach(copy, "start,event=ctimer,signal=40,file=second.collapsed"));
            assertTrue(jvm.child.stderr().contains("another copy of tagent"), jvm.child.stderr());
            assertEquals(103, jvm.child.attach(copy, "start,file=second.collapsed"));
            assertWorks(jvm);
        }
        try (Scripted jvm = new Scripted(new Jvm(jdk, folder).agent(START).flags("-agentpath:" + copy + "=start,event=wall,file=second.collapsed"))) {
            assertTrue(assertWorks(jvm).stderr().contains("another copy of tagent"));
        }
    }
}
