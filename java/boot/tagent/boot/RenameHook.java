package tagent.boot;

/**
 * The agent defines this class in the boot loader and rebinds Thread.setNativeName from inside it. The JVM then sees a
 * boot class as the caller, and prints no warning.
 */
final class RenameHook {
    private RenameHook() {}

    static void install(Class<?> threadClass) {
        bind(threadClass);
    }

    private static native void bind(Class<?> threadClass);
}
