package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static tagent.StackTest.assertRare;

import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.io.TempDir;

/** The walker while classes and stacks change under it. */
class StackChurnTest {
    @TempDir
    Path folder;

    private Result result;

    private Collapsed churn(Jvm jvm, String options, String... arguments) throws Exception {
        result = jvm.agent(StackTest.SAMPLING + options).flags("-Xmx64m").run(arguments).assertSuccess();
        return Collapsed.read(folder.resolve("out.collapsed")).named("main");
    }

    private static void assertNamesStayWithTheirCallers(Collapsed main) {
        assertTrue(main.having("callEven").having("ChurnEven").total() > 0);
        assertTrue(main.having("callOdd").having("ChurnOddd").total() > 0);
        // Until an address has been seen to change hands, a late sample can take its successor's name.
        assertRare(0.05, "misnamed", main.having("Churn.call"),
                line -> line.has("callEven") ? line.has("ChurnOddd") : line.has("ChurnEven"));
    }

    @EachJdk
    void anUnloadedClassLendsNoNameToItsSuccessor(Jdk jdk) throws Exception {
        assertNamesStayWithTheirCallers(churn(new Jvm(jdk, folder), "", "Churn", "1200", "unload"));
        assertFalse(result.stdout().contains("unloaded 0"), result.stdout());
    }

    @EachJdk
    void aConcurrentlyUnloadedClassLendsNoNameToItsSuccessor(Jdk jdk) throws Exception {
        String collector = jdk.version() < 14 ? "-XX:+UseConcMarkSweepGC" : "-XX:+UseShenandoahGC";
        assumeTrue(new Jvm(jdk, folder).flags(collector).run("-version").exit() == 0, "built without " + collector);
        Jvm jvm = new Jvm(jdk, folder).flags(collector, "-XX:+ExplicitGCInvokesConcurrent", "-XX:-UsePerfData");
        assertNamesStayWithTheirCallers(churn(jvm, "", "Churn", "800", "unload"));
    }

    @EachJdk
    void aRedefinedMethodLendsNoNameToItsSuccessor(Jdk jdk) throws Exception {
        Jvm jvm = new Jvm(jdk, folder).flags("-XX:+IgnoreUnrecognizedVMOptions", "-XX:+AllowRedefinitionToAddDeleteMethods");
        assertNamesStayWithTheirCallers(churn(jvm, "", "Churn", "1200", "redefine"));
    }

    @EachJdk
    void stackOverflowsStayExceptionsAndJniChecksStaySilent(Jdk jdk) throws Exception {
        Collapsed main = churn(new Jvm(jdk, folder).flags("-Xcheck:jni"), ",jstackdepth=100", "Churn", "600", "overflow");
        // JDK 8's launcher has warnings of its own.
        assertEquals(new Jvm(jdk, folder).flags("-Xcheck:jni").run("Churn", "0", "overflow").stdout(), result.stdout());
        assertRare(0, "not cut at 100", main.having("[truncated]"), line -> !line.frames().get(0).equals("[truncated]")
                || line.frames().stream().filter(frame -> frame.matches("(Churn|java/.*)\\..*")).count() != 100);
    }

    @OldestAndNewestJdk
    void theDeepestAllowedStackIsWhole(Jdk jdk) throws Exception {
        Collapsed main = churn(new Jvm(jdk, folder).flags("-Xss32m"), ",jstackdepth=65536", "Churn", "600", "deep", "65000");
        Collapsed spinning = main.having("Work.spin");
        assertTrue(spinning.total() > 0);
        for (Collapsed.Line line : spinning.having("Work.burn").lines()) {
            assertEquals("Churn.main", line.frames().get(0));
            assertEquals(65_000, Collections.frequency(line.frames(), "Churn.descend"));
        }
    }
}
