package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.sun.tools.attach.AgentInitializationException;
import com.sun.tools.attach.AgentLoadException;
import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A running process whose output goes to files. Closing it kills it. */
public final class Child implements AutoCloseable {
    private static final int PATIENCE_SECONDS = 120;

    private final Process process;
    private final Path stdout;
    private final Path stderr;

    public Child(Path folder, Map<String, String> environment, List<String> command) throws IOException {
        stdout = Files.createTempFile("tagent-test-", ".stdout");
        stderr = Files.createTempFile("tagent-test-", ".stderr");
        ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS"));
        builder.environment().putAll(environment);
        process = builder.redirectOutput(stdout.toFile()).redirectError(stderr.toFile()).start();
    }

    public static Result run(Path folder, String... command) throws Exception {
        try (Child child = new Child(folder, Map.of(), List.of(command))) {
            return child.finish();
        }
    }

    /** Load on the machine until it is closed. With a count of 0 it ends at once. */
    public static Child busyLoops(Path folder, int count) throws IOException {
        return new Child(folder, Map.of(), List.of("sh", "-c", "while :; do :; done & ".repeat(count) + "wait"));
    }

    public long pid() {
        return process.pid();
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    public String stdout() throws IOException {
        return new String(Files.readAllBytes(stdout), StandardCharsets.UTF_8);
    }

    public String stderr() throws IOException {
        return new String(Files.readAllBytes(stderr), StandardCharsets.UTF_8);
    }

    /** Fails when the process ends, or too long passes, before the condition holds. */
    public Child await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        for (boolean alive = true; !condition.call(); alive = process.isAlive()) {
            if (!alive || System.nanoTime() > deadline) {
                throw new AssertionError("never saw " + what + "\nstdout: " + stdout() + "\nstderr: " + stderr());
            }
            Thread.sleep(10);
        }
        return this;
    }

    public Child awaitStdout(String text) throws Exception {
        return await("'" + text + "' on stdout", () -> stdout().contains(text));
    }

    public Child send(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(StandardCharsets.UTF_8));
        process.getOutputStream().flush();
        return this;
    }

    public void signal(String name) throws Exception {
        run(Path.of("/"), "sh", "-c", "kill -" + name + " " + pid()).assertSuccess();
    }

    /** Loads an agent with the JDK's attach client, and gives its return code. */
    public int attach(Path library, String options) throws Exception {
        VirtualMachine vm = VirtualMachine.attach(Long.toString(pid()));
        try {
            vm.loadAgentPath(library.toString(), options);
            return 0;
        } catch (AgentInitializationException e) {
            return e.returnValue();
        } catch (AgentLoadException e) {
            // JDK 8 answers with the bare number, which newer clients take for a message.
            if (e.getMessage().matches("(.*: )?\\d+")) {
                return Integer.parseInt(e.getMessage().replaceAll(".*: ", ""));
            }
            throw e;
        } finally {
            vm.detach();
        }
    }

    public int attach(String options) throws Exception {
        return attach(Project.AGENT, options);
    }

    /** Gives tagent a command that must succeed. */
    public Child command(String options) throws Exception {
        assertEquals(0, attach(options), options + ": " + stderr());
        return this;
    }

    public Result finish() throws Exception {
        return finish(PATIENCE_SECONDS);
    }

    /** Closes the process's input and waits for its end. */
    public Result finish(long seconds) throws Exception {
        process.getOutputStream().close();
        if (!process.waitFor(seconds, TimeUnit.SECONDS)) {
            throw new AssertionError("still running after " + seconds + " s\nstdout: " + stdout() + "\nstderr: " + stderr());
        }
        return new Result(process.exitValue(), stdout(), stderr());
    }

    @Override
    public void close() throws IOException {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        Files.delete(stdout);
        Files.delete(stderr);
    }
}
