/** Threads of a JNI library that name themselves. It prints what pthread_getname_np and the C interface answer. */
public final class NativeNames {
    private NativeNames() {}

    private static native void run();

    private static native void runSleepers();

    public static void main(String[] arguments) {
        System.loadLibrary("naming");
        if (arguments.length > 0) {
            runSleepers();
        } else {
            run();
        }
    }
}
