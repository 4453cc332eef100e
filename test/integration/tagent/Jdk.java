package tagent;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One of the JDKs that make's JDKS names. */
public record Jdk(Path home, int version) {
    /** Oldest first. */
    public static List<Jdk> all() {
        return Arrays.stream(System.getProperty("tagent.jdks").split(" +"))
                .map(home -> at(Path.of(home)))
                .sorted(Comparator.comparingInt(Jdk::version))
                .toList();
    }

    public static Jdk oldest() {
        return all().get(0);
    }

    public static Jdk newest() {
        return all().get(all().size() - 1);
    }

    public static List<Jdk> oldestAndNewest() {
        return List.of(oldest(), newest()).stream().distinct().toList();
    }

    /** Not every build has a release file. The launcher answers this without starting a JVM. */
    private static Jdk at(Path home) {
        try {
            Process java = new ProcessBuilder(home.resolve("bin/java").toString(), "-fullversion").redirectErrorStream(true).start();
            Matcher version = Pattern.compile("version \"(?:1\\.)?(\\d+)").matcher(new String(java.getInputStream().readAllBytes()));
            if (!version.find()) {
                throw new IOException("no version from " + home);
            }
            return new Jdk(home, Integer.parseInt(version.group(1)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String tool(String name) {
        return home.resolve("bin/" + name).toString();
    }

    @Override
    public String toString() {
        return "JDK " + version;
    }
}
