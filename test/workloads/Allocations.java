/** Watches and disturbs tagent's use of malloc. The JVM must run with liballocations.so in LD_PRELOAD. */
final class Allocations {
    static {
        System.loadLibrary("allocations");
    }

    private Allocations() {}

    /** Begins to count. tagent must be loaded. */
    static native void watch();

    /** The bytes that tagent holds. Also gives free memory back to the kernel, so that the resident size means something. */
    static native long held();

    /** Refuses one in so many of tagent's requests from now on, or none for 0. Gives the refusals so far. */
    static native long refuse(int oneIn);
}
