package tagent;

import java.nio.charset.StandardCharsets;
import java.util.Objects;

/** Controls tagent from inside the profiled program. Everything here is harmless when the agent is absent. */
public final class Tagent {
    private Tagent() {}

    /**
     * Names the current task in the profile until the scope is closed. Scopes nest. A platform thread keeps its own
     * name; while the agent is there, a virtual thread is renamed for that long, which costs it no system call.
     *
     * <pre>{@code
     * try (Scope scope = Tagent.scope("render " + page)) {
     *     render(page);
     * }
     * }</pre>
     *
     * @param name what samples are charged to; the first 1,024 characters count
     * @return the scope, to be closed on this thread
     */
    public static Scope scope(String name) {
        return Scope.open(Objects.requireNonNull(name, "name"));
    }

    /**
     * Gives the agent a command, such as {@code "start,event=cpu"} or {@code "stop,summary"}.
     *
     * @param options as in {@code -agentpath}
     * @return the text of {@code status}, or the profile if a text format is named and no file; otherwise, and when
     *     the agent is absent, an empty string
     * @throws TagentException if the agent refuses the command
     */
    public static String execute(String options) {
        if (options.indexOf('\0') >= 0) {
            throw new TagentException(TagentException.BAD_OPTION, "the options hold a NUL character");
        }
        int[] status = new int[1];
        byte[] reply;
        try {
            reply = execute(options.getBytes(StandardCharsets.UTF_8), status);
        } catch (UnsatisfiedLinkError absent) {
            return "";
        }
        String text = new String(reply, StandardCharsets.UTF_8);
        if (status[0] != 0) {
            throw new TagentException(status[0], text);
        }
        return text;
    }

    /**
     * Tells whether the agent is in this JVM.
     *
     * @return true once it was loaded, at launch or by an attach
     */
    public static boolean isLoaded() {
        return !execute("version").isEmpty();
    }

    /** The JVM looks for native methods in its agents too, so no library is loaded here. */
    private static native byte[] execute(byte[] options, int[] status);
}
