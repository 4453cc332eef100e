package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NativeStacksTest {
    private static final Path FIXTURES = Project.BUILD.resolve("test/native");

    @TempDir
    Path folder;

    private Jvm jvm(Jdk jdk, String options) {
        return new Jvm(jdk, folder).agent("start,interval=4ms,threads,file=out.collapsed" + options);
    }

    private Collapsed profile(Jvm jvm, String... arguments) throws Exception {
        jvm.run(arguments).assertSuccess();
        return Collapsed.read(folder.resolve("out.collapsed"));
    }

    private static void assertShare(double least, Collapsed samples, String stackRegex) {
        Pattern pattern = Pattern.compile(stackRegex);
        long matching = samples.where(line -> pattern.matcher(String.join(";", line.frames())).matches()).total();
        assertTrue(samples.total() >= 5 && matching >= least * samples.total(),
                () -> matching + " of " + samples.total() + " match " + stackRegex + " in " + samples);
    }

    private void copyFixtures(String... names) throws Exception {
        for (String name : names) {
            Files.copy(FIXTURES.resolve(name), folder.resolve(name));
        }
    }

    @EachJdk
    void jniFramesJoinTheirCallerAndVmThreadsReachTheirRoot(Jdk jdk) throws Exception {
        Collapsed profile = profile(jvm(jdk, ",lib").flags("-XX:+UseParallelGC"), "NativeWork", "jni", "vm");
        Collapsed jni = profile.named("jni");
        assertShare(0.9, jni, "NativeWork.main;NativeWork.refine;libnativework.so`Java_NativeWork_refine;"
                + "libnativework.so`shapes::Mesh::refine;libnativework.so`\\(anonymous namespace\\)::burn(;.*)?");
        assertShare(0.3, jni, ".*::burn;libc[^;]*clock_gettime;\\[vdso].*");

        // A stripped libjvm shows as the library alone.
        Collapsed compiler = profile.named("C[12] Compiler.*");
        assertShare(0.95, compiler, "libc[^;]*;lib[^;]*;libjvm.so.*");
        Collapsed collector = profile.named("(GC |ParGC |VM Thread).*");
        assertShare(0.95, collector, "libc[^;]*;lib[^;]*;libjvm.so.*");
        if (profile.having("JavaThread::").total() > 0) {
            assertShare(0.8, compiler, ".*;libjvm.so`CompileBroker::compiler_thread_loop;.*");
            assertShare(0.8, collector, ".*;libjvm.so`(VMThread|GCTaskThread|GangWorker|WorkerThread)::run;.*");
        }
    }

    @OldestAndNewestJdk
    void librariesAreFollowedAsTheyComeAndGo(Jdk jdk) throws Exception {
        copyFixtures("full.so", "other.so", "linked.so", "linked.debug", "identified.so");
        Files.copy(FIXTURES.resolve("linked.so"), Files.createDirectory(folder.resolve("alone")).resolve("bare.so"));
        Files.copy(FIXTURES.resolve("identified.debug"),
                Files.createDirectory(folder.resolve("0123456789abcdef")).resolve("debuginfo"));
        List<List<String>> stepsAndInnerFrames = List.of(
                List.of("library:./full.so", "inner_function"),
                List.of("library:./other.so", "other_function_of_another_build"),
                List.of("library:./linked.so", "inner_function"),
                List.of("library:./identified.so", "inner_function"),
                List.of("library:./alone/bare.so", "bare.so"),
                List.of("replaced:./full.so:./other.so", "inner_function"));
        String[] arguments = ("NativeWork " + String.join(" ", stepsAndInnerFrames.stream().map(step -> step.get(0)).toList())).split(" ");
        Collapsed profile = profile(jvm(jdk, "").env("DEBUGINFOD_CACHE_PATH", folder.toString()), arguments);
        for (List<String> step : stepsAndInnerFrames) {
            assertShare(0.9, profile.named(step.get(0)).having("NativeWork.burnIn"),
                    ".*;Java_NativeWork_burnIn;outer_function;" + step.get(1) + ";[^;]*::burn(;.*)?");
        }
    }

    @Test
    void loadingAndClosingWithoutPauseDoesNoHarm() throws Exception {
        copyFixtures("full.so", "other.so");
        Jvm jvm = new Jvm(Jdk.newest(), folder).agent("start,event=cpu,interval=500us,threads,file=out.collapsed");
        assertShare(0.7, profile(jvm, "NativeWork", "churn:./full.so:./other.so").named("churn.*"),
                ".*;Java_NativeWork_(open;dlopen|close;dlclose).*|.*;NativeWork.close;dlclose.*");
    }

    @OldestAndNewestJdk
    void cppExceptionsKeepTheirOwnUnwinder(Jdk jdk) throws Exception {
        String without = new Jvm(jdk, folder).run("NativeWork", "throw").assertSuccess().stdout();
        assertTrue(without.contains("libgcc_s"), without);
        assertEquals(without, jvm(jdk, "").run("NativeWork", "throw").assertSuccess().stdout());
        assertShare(0.5, Collapsed.read(folder.resolve("out.collapsed")).named("throw"),
                "NativeWork.main;NativeWork.throwAndCatch;Java_NativeWork_throwAndCatch.*_Unwind_RaiseException.*");
    }
}
