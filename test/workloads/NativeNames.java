/** Threads of a JNI library that name themselves. It prints what pthread_getname_np and the C interface answer. */
public final class NativeNames {
    private NativeNames() {}

    private static native void run();

    public static void main(String[] arguments) {
        System.loadLibrary("naming");
        run();
    }
}
