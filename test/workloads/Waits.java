import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Threads that wait. "timeouts" prints how long each kind of timed wait took; "tasks" waits under changing names;
 * "moves" goes from a short wait to a long one. */
public final class Waits {
    private static final int MILLIS = 500;

    private Waits() {}

    interface Wait {
        void run() throws IOException, InterruptedException;
    }

    private static Thread time(String name, Wait wait) {
        return Work.start(name, () -> {
            long start = System.nanoTime();
            try {
                wait.run();
            } catch (SocketTimeoutException expected) {
                Work.sink++;
            } catch (IOException | InterruptedException e) {
                throw new IllegalStateException(e);
            }
            System.out.println(name + " " + (System.nanoTime() - start) / 1_000_000);
        });
    }

    private static void timeWaits() throws IOException, InterruptedException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket lonely = new ServerSocket(0, 1, loopback);
                ServerSocket silent = new ServerSocket(0, 1, loopback);
                Socket client = new Socket(loopback, silent.getLocalPort());
                Selector selector = Selector.open()) {
            lonely.setSoTimeout(MILLIS);
            client.setSoTimeout(MILLIS);
            Thread[] threads = {
                time("sleep", () -> Thread.sleep(MILLIS)),
                time("select", () -> selector.select(MILLIS)),
                time("accept", lonely::accept),
                time("read", () -> client.getInputStream().read()),
            };
            for (Thread thread : threads) {
                thread.join();
            }
        }
    }

    static void waitA() throws InterruptedException {
        Thread.sleep(3);
    }

    static void waitB() throws InterruptedException {
        Thread.sleep(3);
    }

    private static void waitUnderNames() throws InterruptedException {
        CountDownLatch started = new CountDownLatch(50);
        List<Thread> parked = new ArrayList<>();
        while (parked.size() < 50) {
            Thread thread = new Thread(() -> {
                started.countDown();
                while (true) {
                    LockSupport.park();
                }
            }, "parked-" + parked.size());
            thread.setDaemon(true);
            thread.start();
            parked.add(thread);
        }
        started.await();
        for (int i = 0; i < 300; i++) {
            if (i == 150) {
                parked.get(0).setName("renamed while parked");
            }
            Thread.currentThread().setName("job-A " + i);
            waitA();
            Thread.currentThread().setName("job-B " + i);
            waitB();
        }
        Thread.currentThread().setName("busy");
        Work.burn(100);
    }

    static void briefWait() {
        LockSupport.parkNanos(30_000_000);
    }

    static void longWait() {
        LockSupport.parkNanos(1_500_000_000);
    }

    /** Each moves from one wait to another with next to no CPU between them. */
    private static void moveBetweenWaits() throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            threads.add(Work.start("mover", () -> {
                briefWait();
                longWait();
            }));
            Thread.sleep(3);
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (arguments[0].equals("timeouts")) {
            timeWaits();
        } else if (arguments[0].equals("moves")) {
            moveBetweenWaits();
        } else {
            waitUnderNames();
        }
    }
}
