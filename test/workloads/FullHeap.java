import java.util.ArrayList;
import java.util.List;

/** Burns CPU, and then dies of an OutOfMemoryError with the heap still full. An argument makes it wait for a line first. */
public final class FullHeap {
    private static final List<Object> KEPT = new ArrayList<>();
    private static Object[] chain;

    private FullHeap() {}

    public static void main(String[] arguments) {
        if (arguments.length > 0) {
            System.out.println("ready");
            Work.readLine();
        }
        Thread.currentThread().setName("leak");
        Work.burn(200);
        for (int i = 0; i < 10; i++) {
            KEPT.add(new byte[1 << 18]);
        }
        while (true) {
            chain = new Object[] {chain, null, null, null, null, null, null, null};
        }
    }
}
