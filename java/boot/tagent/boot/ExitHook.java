package tagent.boot;

/** The agent defines this class in the boot loader, to hear of the JVM's end after the program's shutdown hooks. */
final class ExitHook implements Runnable {
    @Override
    public native void run();
}
