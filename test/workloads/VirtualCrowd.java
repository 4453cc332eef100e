import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * 2,000 virtual threads that work, yield and sleep for some rounds, and never look at their own names. As in
 * {@link Tasks}, the stack tells which name is right. Their garbage keeps the collector moving the names.
 */
public final class VirtualCrowd {
    private static final int THREADS = 2000;

    private VirtualCrowd() {}

    private static void run(int kind, int rounds) {
        for (int round = 0; round < rounds; round++) {
            Tasks.work(kind);
            if (round % 2 == 0) {
                Thread.yield();
            } else {
                LockSupport.parkNanos(1_000_000);
            }
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        int rounds = Integer.parseInt(arguments[0]);
        int waves = Integer.parseInt(arguments[1]);
        for (int wave = 0; wave < waves; wave++) {
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                // Not in turns, or a neighbour's name would often pass for the right one.
                int kind = (int) (Math.random() * 4);
                threads.add(Work.startVirtual("job-" + (char) ('A' + kind) + " of a long name " + i, () -> run(kind, rounds)));
            }
            for (Thread thread : threads) {
                thread.join();
            }
            if (arguments.length > 2) {
                System.gc();
            }
        }
    }
}
