package tagent;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A real workload: javac compiling java.util and java.time from its own JDK's src.zip. */
final class JavacJob {
    private final Jdk jdk;
    private final Path folder;

    /** Unpacks the sources into the folder. */
    JavacJob(Jdk jdk, Path folder) throws IOException {
        this.jdk = jdk;
        this.folder = folder;
        List<String> files = new ArrayList<>();
        try (ZipFile zip = new ZipFile(sources(jdk).toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                if (entry.getName().matches("(java\\.base/)?java/(util|time)/[\\w/-]+\\.java")) {
                    Path file = folder.resolve("src").resolve(entry.getName().replace("java.base/", ""));
                    Files.createDirectories(file.getParent());
                    try (InputStream in = zip.getInputStream(entry)) {
                        Files.copy(in, file);
                    }
                    files.add('"' + file.toString() + '"');
                }
            }
        }
        Files.write(folder.resolve("files"), files);
    }

    /** Null when the JDK has none. */
    private static Path sources(Jdk jdk) {
        return Stream.of("lib/src.zip", "src.zip").map(jdk.home()::resolve).filter(Files::exists).findFirst().orElse(null);
    }

    static String obstacle(Jdk jdk) {
        return sources(jdk) == null ? jdk.home() + " has no src.zip (Debian: openjdk-" + jdk.version() + "-source)" : null;
    }

    /** What follows the JVM's flags. Classes go into the working directory. */
    String[] arguments() {
        List<String> arguments = new ArrayList<>();
        if (jdk.version() == 8) {
            arguments.addAll(List.of("-cp", jdk.home().resolve("lib/tools.jar").toString(), "com.sun.tools.javac.Main",
                    "-XDignore.symbol.file"));
        } else {
            arguments.addAll(List.of("com.sun.tools.javac.Main", "--patch-module", "java.base=" + folder.resolve("src")));
        }
        arguments.addAll(List.of("-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", ".", "@" + folder.resolve("files")));
        return arguments.toArray(String[]::new);
    }
}
