package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Ends that the JVM does not announce to its agents. */
class SuddenEndsTest {
    private static final String START = "start,threads,file=out.collapsed";

    @TempDir Path folder;

    private void assertProfile() throws Exception {
        Path file = folder.resolve("out.collapsed");
        assertTrue(Collapsed.read(file).having("Work.burn").total() >= 15, Files.readString(file));
        Files.delete(file);
    }

    private Jvm smallHeap(Jdk jdk, String... flags) {
        return new Jvm(jdk, folder).flags("-XX:+UseG1GC", "-Xmx24m").flags(flags);
    }

    @EachJdk
    void mainDiesWithTheHeapFull(Jdk jdk) throws Exception {
        assertEquals(1, smallHeap(jdk).agent(START).run("FullHeap").exit());
        assertProfile();
    }

    @EachJdk
    void exitOnOutOfMemoryErrorEndsAsItDoesWithoutTagent(Jdk jdk) throws Exception {
        Result alone = smallHeap(jdk, "-XX:+ExitOnOutOfMemoryError").run("FullHeap");
        Result profiled = smallHeap(jdk, "-XX:+ExitOnOutOfMemoryError").agent(START).run("FullHeap");
        String stdout = profiled.stdout().replaceAll(".*\\[jvmti] Posting Resource Exhausted event.*\n", ""); // the JVM's own log
        assertEquals(List.of(3, alone.stdout()), List.of(profiled.exit(), stdout), profiled::toString);
        assertFalse(profiled.stderr().contains("OutOfMemoryError"), profiled::toString);
        assertProfile();
    }

    @OldestAndNewestJdk
    void thatFlagHoldsAfterAnAttachAndAfterAStop(Jdk jdk) throws Exception {
        for (boolean stops : List.of(false, true)) {
            try (Child jvm = smallHeap(jdk, "-XX:+ExitOnOutOfMemoryError").start("FullHeap", "wait")) {
                jvm.awaitStdout("ready").command(START);
                if (stops) {
                    jvm.command("stop");
                    assertTrue(Child.run(folder, jdk.tool("jcmd"), "" + jvm.pid(), "VM.flags").stdout().contains("+ExitOnOutOfMemoryError"));
                }
                assertEquals(3, jvm.send("go").finish().exit());
            }
            if (!stops) {
                assertProfile();
            }
        }
    }

    @OldestAndNewestJdk
    void runWritesWhatWasSampledBeforeTheHeapFilled(Jdk jdk) throws Exception {
        for (String flag : List.of("-XX:-ExitOnOutOfMemoryError", "-XX:+ExitOnOutOfMemoryError")) {
            new Launcher(folder).run("run", "-f", "out.collapsed", jdk.tool("java"), "-XX:+UseG1GC", "-Xmx24m", flag, "-cp",
                    Launcher.WORKLOADS, "FullHeap");
            assertProfile();
        }
    }

    @EachJdk
    void anEmbeddingProgramReturnsFromMain(Jdk jdk) throws Exception {
        Path libjvm;
        try (Stream<Path> files = Files.walk(jdk.home().toRealPath())) {
            libjvm = files.filter(file -> file.endsWith("server/libjvm.so")).findFirst().orElseThrow();
        }
        Result result = Child.run(folder, Project.BUILD.resolve("test/embedder").toString(), libjvm.toString(),
                "-Djava.class.path=" + Launcher.WORKLOADS, "-agentpath:" + Project.AGENT + "=" + START);
        assertEquals(List.of(5, "done\n"), List.of(result.exit(), result.stdout()), result::toString);
        assertProfile();
    }

    /** bash opens the socket, to a server of ours that never reads. Its buffers are full before the JVM starts. */
    @Test
    void theEndDoesNotWaitForEverForASocketThatNobodyReads() throws Exception {
        try (ServerSocket server = new ServerSocket()) {
            server.setReceiveBufferSize(4096);
            server.bind(new InetSocketAddress("127.0.0.1", 0));
            String script = "exec >/dev/tcp/127.0.0.1/" + server.getLocalPort() + "; for i in 1 2 3; do timeout 0.4 cat /dev/zero; done; exec \"$@\"";
            Result result = new Jvm(Jdk.newest(), folder).under("bash", "-c", script, "bash")
                    .agent("start,flamegraph,file=/dev/stdout").run("Endings", "task", "exit");
            assertEquals(7, result.exit());
            assertTrue(result.stderr().contains("cannot write /dev/stdout: nobody reads it"), result::toString);
        }
    }
}
