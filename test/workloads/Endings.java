import java.io.File;

/** Burns CPU in a thread of the given name, then ends as told: exit, child (after running a child JVM) or return. */
public final class Endings {
    private Endings() {}

    public static void main(String[] arguments) throws Exception {
        Work.start(arguments[0], () -> Work.burn(200)).join();
        if (arguments[1].equals("exit")) {
            System.exit(7);
        } else if (arguments[1].equals("child")) {
            String java = new File(System.getProperty("java.home"), "bin/java").getPath();
            new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), "Endings", "in the child", "return")
                    .inheritIO().start().waitFor();
        }
    }
}
