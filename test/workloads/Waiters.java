import java.util.concurrent.locks.LockSupport;

/** Arguments: a number of parked threads, named "parked-N", and the milliseconds for which main works beside them. */
public final class Waiters {
    private Waiters() {}

    static void idle() {
        while (true) {
            LockSupport.park();
        }
    }

    public static void main(String[] arguments) {
        for (int i = 0; i < Integer.parseInt(arguments[0]); i++) {
            Thread thread = new Thread(Waiters::idle, "parked-" + i);
            thread.setDaemon(true);
            thread.start();
        }
        Work.burn(Long.parseLong(arguments[1]));
    }
}
