/** Runs the pthread pool of jni/pool.c. The argument is the library's path. */
public final class NativePool {
    private NativePool() {}

    private static native boolean run(int millisEach);

    public static void main(String[] arguments) {
        System.load(arguments[0]);
        System.exit(run(200) ? 0 : 1);
    }
}
