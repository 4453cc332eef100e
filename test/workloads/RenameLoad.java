import java.util.Arrays;
import java.util.function.Consumer;

/**
 * A thread that renames itself in a loop. Arguments: "unique" and a number of names; or "cost", for the CPU of one call.
 * That drifts by more than an agent adds, so it is also given relative to a reference that runs in turns with it: the
 * JVM's own part of a rename, bound to a method that no agent hooks.
 */
public final class RenameLoad extends Thread {
    private static final int BATCHES = 601;

    private final String[] arguments;

    private RenameLoad(String[] arguments) {
        this.arguments = arguments;
    }

    private static native void bindReference();

    private native void setNameUnhooked(String name);

    private static double costOf(Consumer<String> rename, String[] names) {
        long start = Meter.threadCpu();
        for (String name : names) {
            rename.accept(name);
        }
        return (Meter.threadCpu() - start) / (double) names.length;
    }

    private static double median(double[] values) {
        Arrays.sort(values);
        return values[values.length / 2];
    }

    private void measureCost() {
        String[] names = new String[1000];
        Arrays.setAll(names, i -> "request-" + i + " GET /cart/items");
        double[] costs = new double[BATCHES];
        double[] relative = new double[BATCHES];
        for (int batch = 0; batch < BATCHES; batch++) {
            costs[batch] = costOf(this::setName, names);
            if (batch == 0) {
                bindReference(); // Meter has loaded the library by now
            }
            relative[batch] = costs[batch] / costOf(this::setNameUnhooked, names);
        }
        Meter.print("rename", median(costs));
        Meter.print("relative", median(relative));
    }

    @Override
    public void run() {
        if (arguments[0].equals("cost")) {
            measureCost();
            return;
        }
        for (int i = 0, count = Integer.parseInt(arguments[1]); i < count; i++) {
            setName("request-" + i + " GET /cart/items");
        }
    }

    // HotSpot passes no name of the main thread on to the system, which makes renaming it untypically cheap.
    public static void main(String[] arguments) {
        new RenameLoad(arguments).start();
    }
}
