package tagent;

import java.nio.file.Path;

/** What a JVM runs under in a benchmark. */
enum Profiler {
    PEER("async-profiler"),
    TAGENT("tagent"),
    NONE("no agent");

    final String label;

    Profiler(String label) {
        this.label = label;
    }

    Path library() {
        return switch (this) {
            case PEER -> Project.asyncProfiler();
            case TAGENT -> Project.AGENT;
            case NONE -> throw new IllegalStateException("no agent has no library");
        };
    }
}
