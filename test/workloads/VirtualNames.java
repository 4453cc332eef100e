import java.util.ArrayList;
import java.util.List;

/** Many unnamed virtual threads. */
public final class VirtualNames {
    private VirtualNames() {}

    static void unnamedWork() {
        Work.spin(1_000_000);
    }

    public static void main(String[] arguments) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 1000; i++) {
            threads.add(Work.startVirtual("", VirtualNames::unnamedWork));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
