/**
 * A hot loop over four small inlined methods, of which one does nearly all the work. It says "ready" once the loop has
 * been compiled, and runs until its input ends.
 */
public final class Inlined {
    private static final long[] VALUES = new long[100];
    private static volatile long divisor = 7;

    private Inlined() {}

    private static long load(int i) {
        return VALUES[i];
    }

    /** The loop's own few cycles vary from run to run, and must stay well under 1% of this. */
    private static long heavy(long x, long by) {
        for (int i = 0; i < 4; i++) {
            x = divide(x, by);
        }
        return x;
    }

    private static long divide(long x, long by) {
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        x = (x | 1L << 62) / by;
        return x ^ x >>> 7 ^ x >>> 13;
    }

    private static long mix(long x, long y) {
        return x ^ y;
    }

    private static void store(int i, long x) {
        VALUES[i] = x;
    }

    static void round() {
        long by = divisor;
        long x = 1;
        for (int i = 0; i < VALUES.length; i++) {
            x = heavy(mix(x, load(i)), by);
            store(i, x);
        }
    }

    /** A class of its own, as a thread pool's loop is. */
    private static final class Driver {
        static void run() {
            for (int i = 0; true; i++) {
                round();
                if (i == 10_000) {
                    System.out.println("ready");
                }
            }
        }
    }

    public static void main(String[] arguments) {
        Work.start("loop", Driver::run);
        while (Work.readLine() != null) {
            Work.sink++;
        }
        System.exit(0);
    }
}
