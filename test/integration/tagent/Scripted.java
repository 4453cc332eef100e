package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** A JVM that runs the workload Script, and so does one step at a time. */
public final class Scripted implements AutoCloseable {
    public final Child child;
    private int requests;

    /** The JVM's flags say whether tagent is loaded. */
    public Scripted(Jvm jvm) throws IOException {
        child = jvm.start("Script");
    }

    /** With tagent loaded and idle. */
    public Scripted(Jdk jdk, Path folder, String... flags) throws IOException {
        this(new Jvm(jdk, folder).agent("").flags(flags));
    }

    /** For the steps watch, measure and refuse. */
    public static Jvm watchingAllocations(Jvm jvm) {
        return jvm.env("LD_PRELOAD", Project.BUILD.resolve("test/liballocations.so").toString());
    }

    public String ask(String line) throws Exception {
        int known = child.stdout().length();
        String end = "<" + ++requests + ">\n";
        child.send(requests + " " + line).await("the answer to " + line, () -> child.stdout().contains(end));
        return child.stdout().substring(known, child.stdout().indexOf(end));
    }

    /** Steps that must succeed. */
    public Scripted run(String... lines) throws Exception {
        for (String line : lines) {
            String answer = ask(line);
            assertTrue(!answer.startsWith("code ") || answer.startsWith("code 0 "), () -> line + ": " + answer);
        }
        return this;
    }

    public void assertRefuses(String command, int code, String words) throws Exception {
        String answer = ask(command);
        assertTrue(answer.startsWith("code " + code + " ") && answer.contains(words), () -> command + ": " + answer);
    }

    public Figures status() throws Exception {
        return Figures.in(ask("status"));
    }

    /** Runs named tasks until the recording has this many more samples, however busy the machine is. */
    public Scripted sample(int count) throws Exception {
        long wanted = status().get("samples") + count;
        child.await(count + " samples", () -> run("tasks 1").status().get("samples") >= wanted);
        return this;
    }

    /** The program ends well, and its stdout holds nothing of tagent's. */
    public Result finish() throws Exception {
        Result result = child.finish().assertSuccess();
        assertTrue(result.stdout().lines().noneMatch(line -> line.startsWith("tagent: ")), result::toString);
        return result;
    }

    /** Gives the number of samples in the tasks of SoakNames. A placeholder says that a name is missing, which is not wrong. */
    public static long checkNames(Collapsed profile) {
        long checked = 0;
        for (String colour : List.of("red", "green", "blue")) {
            Collapsed task = profile.having("SoakNames." + colour);
            Collapsed wrong = task.where(line -> !line.name().startsWith(colour + " ") && !line.name().contains("memlimit reached")
                    && !line.name().contains("name not seen"));
            assertEquals(0, wrong.total(), () -> "wrong names among " + task.total() + " samples: " + wrong.lines().stream().limit(5)
                    .map(line -> line.name() + " in " + line.frames().stream().dropWhile(frame -> !frame.startsWith("SoakNames.by")).toList()).toList());
            checked += task.total();
        }
        return checked;
    }

    public static void assertNamedTasks(Path file) throws IOException {
        assertTrue(checkNames(Collapsed.read(file)) > 0, "no sample in a named task");
    }

    @Override
    public void close() throws IOException {
        child.close();
    }
}
