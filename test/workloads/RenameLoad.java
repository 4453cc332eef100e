import java.util.Arrays;

/** Renames its thread in a loop. Arguments: "cost", for the CPU of one call; or "unique" and a number of names. */
public final class RenameLoad {
    private RenameLoad() {}

    private static void measureCost() {
        String[] names = new String[1000];
        Arrays.setAll(names, i -> "request-" + i + " GET /cart/items");
        double[] batches = new double[1000];
        for (int batch = 0; batch < batches.length; batch++) {
            long start = Meter.threadCpu();
            for (String name : names) {
                Thread.currentThread().setName(name);
            }
            batches[batch] = (Meter.threadCpu() - start) / (double) names.length;
        }
        Arrays.sort(batches);
        Meter.print("rename", batches[batches.length / 2]);
    }

    private static void useUniqueNames(int count) {
        for (int i = 0; i < count; i++) {
            Thread.currentThread().setName("request-" + i + " GET /cart/items");
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        // HotSpot passes no name of the main thread on to the system, which makes renaming it untypically cheap.
        Work.start("worker", arguments[0].equals("cost") ? RenameLoad::measureCost
                : () -> useUniqueNames(Integer.parseInt(arguments[1]))).join();
    }
}
