package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher leaves nothing behind, and breaks no command. */
class LauncherMannersTest {
    private static final String TAGENT = Project.BUILD.resolve("tagent").toString();

    @TempDir Path folder;

    private List<String> files() throws Exception {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).filter(name -> name.startsWith(".tagent-")).toList();
        }
    }

    @Test
    void aFileSizeLimitIsAnErrorThatLeavesNoFile() throws Exception {
        Files.writeString(folder.resolve("in"), "a;b 1\n");
        Result result = Child.run(folder, "prlimit", "--fsize=4096", TAGENT, "report", "-f", "out.html", "in");
        assertEquals(101, result.exit(), result::toString);
        assertTrue(result.stderr().contains("File too large"), result::toString);
        assertEquals(List.of(), files());
    }

    @Test
    void aKilledLauncherLeavesNoFolderAndNoRecording() throws Exception {
        Launcher tagent = new Launcher(folder);
        try (Child jvm = new Jvm(Jdk.newest(), folder).start("Work"); Child launcher = tagent.start("-d", "600", jvm.awaitStdout("ready"))) {
            tagent.awaitSamples(jvm, jvm.pid(), 1);
            Path workspace = Path.of(tagent.stdout("status", jvm).replaceAll("(?s).*\nfile (\\S+).*", "$1")).getParent();
            assertTrue(Files.isDirectory(workspace));
            launcher.signal("KILL");
            jvm.await("the folder to go", () -> !Files.exists(workspace));
            assertTrue(tagent.stdout("status", jvm).startsWith("stopped"));
        }
    }

    @Test
    void theFolderOfAKilledRunGoesWithItsCommand() throws Exception {
        try (Child run = new Child(folder, Map.of("TMPDIR", folder.toString()),
                List.of(TAGENT, "run", "sh", "-c", "echo ready; while [ ! -e end ] && [ -d \"$PWD\" ]; do sleep 0.05; done"))) {
            run.awaitStdout("ready").signal("KILL");
            Thread.sleep(300);
            assertEquals(1, files().size());
            Files.createFile(folder.resolve("end"));
            for (int i = 0; i < 600 && !files().isEmpty(); i++) {
                Thread.sleep(100);
            }
            assertEquals(List.of(), files());
        }
    }

    @Test
    void anIdleAgentUnderAnotherFileNameIsUsed() throws Exception {
        Path copy = Files.copy(Project.AGENT, folder.resolve("libprofiler.so"));
        try (Child jvm = new Jvm(Jdk.newest(), folder).flags("-agentpath:" + copy).start("Work")) {
            assertTrue(new Launcher(folder).stdout("-d", "300ms", jvm.awaitStdout("ready")).contains("main"));
            assertFalse(Files.readString(Path.of("/proc/" + jvm.pid() + "/maps")).contains("libtagent.so"));
        }
    }

    @Test
    void aJvmThatCannotRecordRunsOnWithOneLine() throws Exception {
        String embedder = Project.BUILD.resolve("test/embedder").toString();
        assertEquals(105, Child.run(folder, embedder, "-", Project.AGENT.toString(), "start").exit());
        assertEquals("tagent: warning: this JVM is not a HotSpot with JVMTI, so this JVM is not profiled\n",
                Child.run(folder, embedder, "-", Project.AGENT.toString(), "start,lenient").assertSuccess().stderr());
        Result result = new Jvm(Jdk.newest(), folder).agent("start,lenient,file=/missing/out.jfr").run("Work", "1").assertSuccess();
        assertTrue(result.stderr().matches("tagent: warning: cannot write /missing.*not profiled\n"), result::toString);
    }

    @EachJdk
    void aJvmThatDumpsAnArchiveRunsUnprofiledBesideOneThatIsProfiled(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() >= 17);
        Child.run(folder, jdk.tool("jar"), "cf", "work.jar", "-C", Launcher.WORKLOADS.toString(), "Work.class").assertSuccess();
        String java = jdk.tool("java") + " -XshowSettings:properties -cp work.jar ";
        Files.writeString(folder.resolve("build.sh"),
                java + "-Xshare:dump -XX:SharedArchiveFile=base.jsa > /dev/null 2>&1 &&\n" + java
                        + "-XX:SharedArchiveFile=base.jsa -XX:ArchiveClassesAtExit=work.jsa Work 1 2> first &&\n" + java + "Work 200");
        Result result = new Launcher(folder).run("run", "-f", "out.collapsed", "sh", "build.sh").assertSuccess();
        assertTrue(Files.size(folder.resolve("work.jsa")) > 0);
        assertEquals(List.of("tagent: warning: this JVM dumps a class archive, which allows no agent, so it is not profiled"),
                Files.readAllLines(folder.resolve("first")).stream().filter(line -> line.startsWith("tagent:")).toList());
        assertTrue(Collapsed.read(folder.resolve("out.collapsed")).having("Work.burn").total() >= 15);
        assertTrue(result.stderr().matches("(?s).*sun.boot.library.path = [^\n]*\n    sun\\..*"), result::toString);
    }
}
