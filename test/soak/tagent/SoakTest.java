package tagent;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

/** Two short rounds of `make soak`, under the JVM's checks of JNI. */
class SoakTest {
    @TempDir Path folder;

    @OldestAndNewestJdk
    void survivesEveryStressAtOnce(Jdk jdk) throws Exception {
        // JDK 8's G1 can hang an exit during which daemon threads collect garbage. EndsTest covers the agent's part.
        String collector = jdk.version() == 8 ? "-XX:+UseParallelGC" : "-XX:+UseG1GC";
        new SoakRun(jdk, List.of(collector, "-Xcheck:jni"), folder, 1).run(0, 3000);
    }
}
