/** Parks a number of threads, says "ready", and waits for a line. */
public final class IdleLoad {
    private IdleLoad() {}

    public static void main(String[] arguments) throws InterruptedException {
        Meter.parkThreads(Integer.parseInt(arguments[0]));
        System.out.println("ready");
        Work.readLine();
    }
}
