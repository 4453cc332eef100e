package tagent;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds the command line of a JVM that runs a class of test/workloads in a given folder. */
public final class Jvm {
    private final Jdk jdk;
    private final Path folder;
    private final List<String> wrapper = new ArrayList<>();
    private final List<String> flags = new ArrayList<>();
    private final Map<String, String> environment = new HashMap<>();

    public Jvm(Jdk jdk, Path folder) {
        this.jdk = jdk;
        this.folder = folder;
    }

    public Jvm agent(String options) {
        return flags("-agentpath:" + Project.AGENT + "=" + options);
    }

    public Jvm flags(String... more) {
        flags.addAll(List.of(more));
        return this;
    }

    public Jvm env(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Its code has full debug information before an attach too, so there is no caution about that. */
    public Jvm withExactCode() {
        return flags("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints");
    }

    /** Without perf and process_vm_readv, as in many containers. */
    public Jvm sandboxed() {
        return env("LD_PRELOAD", Project.BUILD.resolve("test/libsandbox.so").toString());
    }

    /** Nor can the handler read through /proc/self/mem. */
    public Jvm strictlySandboxed() {
        return sandboxed().env("SANDBOX_HIDES_MEMORY", "1");
    }

    /** Puts a command such as prlimit before java. */
    public Jvm under(String... command) {
        wrapper.addAll(List.of(command));
        return this;
    }

    /** The first argument is the main class. */
    public Child start(String... arguments) throws IOException {
        List<String> command = new ArrayList<>(wrapper);
        if (flags.contains("-Xcheck:jni")) {
            // It reports any signal that it finds ignored, as nohup leaves SIGHUP.
            command.addAll(List.of("env", "--default-signal"));
        }
        command.addAll(List.of(jdk.tool("java"), "-Djava.library.path=" + Project.BUILD.resolve("test"), "-cp",
                Project.BUILD.resolve("test/workloads") + ":" + Project.BUILD.resolve("tagent.jar")));
        if (jdk.version() >= 21) {
            command.addAll(List.of("-XX:+EnableDynamicAgentLoading", "--enable-native-access=ALL-UNNAMED"));
        }
        if (jdk.version() >= 23) {
            command.add("--sun-misc-unsafe-memory-access=allow");
        }
        if (arguments.length > 0 && List.of("Tasks", "AwkwardTasks", "VirtualCrowd").contains(arguments[0])) {
            // Their work methods tell the right name. Inlined, one's range in the debug information can reach into its neighbours.
            command.addAll(List.of("-XX:CompileCommand=quiet", "-XX:CompileCommand=dontinline,*Tasks::work*"));
        }
        command.addAll(flags);
        command.addAll(List.of(arguments));
        return new Child(folder, environment, command);
    }

    public Result run(String... arguments) throws Exception {
        try (Child child = start(arguments)) {
            return child.finish();
        }
    }
}
