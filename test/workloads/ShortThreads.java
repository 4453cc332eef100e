/** Runs threads named "request", one after another. Arguments: how many, and milliseconds of CPU for each. */
public final class ShortThreads {
    private ShortThreads() {}

    public static void main(String[] arguments) throws InterruptedException {
        long millis = Long.parseLong(arguments[1]);
        Work.burn(1);
        for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {
            Work.start("request", () -> Work.burn(millis)).join();
        }
    }
}
