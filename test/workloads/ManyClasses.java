import java.io.IOException;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.stream.Stream;

/**
 * Loads and links a number of the JDK's classes and says "ready". Between the next two lines of input a thread runs
 * Java code; the program then prints the longest time for which that thread stood still. Needs JDK 9.
 */
public final class ManyClasses {
    private static volatile boolean watching;

    private ManyClasses() {}

    private static boolean link(Path file) {
        String name = file.subpath(2, file.getNameCount()).toString().replace(".class", "").replace('/', '.');
        try {
            Class.forName(name, false, ClassLoader.getSystemClassLoader()).getDeclaredConstructors();
            return true;
        } catch (ClassNotFoundException | LinkageError e) {
            return false; // of a module that is not resolved
        }
    }

    private static void load(int wanted) throws IOException {
        int loaded = 0;
        try (Stream<Path> all = Files.walk(FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules"))) {
            Iterator<Path> files = all.filter(file -> file.toString().endsWith(".class")).iterator();
            while (loaded < wanted && files.hasNext()) {
                loaded += link(files.next()) ? 1 : 0;
            }
        }
        if (loaded < wanted) {
            throw new IllegalStateException("this JDK has only " + loaded + " classes");
        }
    }

    private static void watch() {
        long longest = 0;
        System.out.println("watching");
        for (long before = System.nanoTime(); watching; ) {
            long now = System.nanoTime();
            longest = Math.max(longest, now - before);
            before = now;
        }
        System.out.println("pause " + longest);
    }

    public static void main(String[] arguments) throws Exception {
        load(Integer.parseInt(arguments[0]));
        System.gc();
        System.out.println("ready");
        Work.readLine();
        watching = true;
        Thread watcher = Work.start("watcher", ManyClasses::watch);
        Work.readLine();
        watching = false;
        watcher.join();
    }
}
