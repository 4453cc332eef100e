import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

/** Prints the OS name after each of many renames, of a thread that the JVM started and of main, which it did not. */
public final class OsNames {
    private static final String[] NAMES = {"short", "a name of more than 15 bytes", "", "任务任务任务任务", "é\0😀\uD83D", "x任务任务任务"};

    private OsNames() {}

    private static void renameOften() {
        for (int i = 0; i < 60; i++) {
            Thread.currentThread().setName(NAMES[i % NAMES.length]);
            try {
                System.out.println(Arrays.toString(Files.readAllBytes(Paths.get("/proc/thread-self/comm"))));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Work.start("worker", OsNames::renameOften).join();
        renameOften();
    }
}
