package tagent;

import java.nio.file.Path;
import java.util.List;

/** One benchmark. `make bench` finds every class that implements this and whose name ends in Bench. */
interface Benchmark {
    /** What is measured, in one line. */
    String title();

    /** Who takes part in each round. */
    default List<Profiler> profilers() {
        return List.of(Profiler.values());
    }

    /** Unless ROUNDS is given. */
    default int rounds() {
        return 5;
    }

    /** Why this JDK cannot run it, or null. */
    default String obstacle(Jdk jdk) {
        return null;
    }

    /** Once, before the rounds. The folder lasts until the report is printed. */
    default void prepare(Jdk jdk, Path folder) throws Exception {}

    /** One profiler's turn in one round: runs the workload and records figures. */
    void run(Trial trial) throws Exception;

    /** Turns the figures into rows and targets. */
    void report(Report report);
}
