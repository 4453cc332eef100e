import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/**
 * Work outside Java code. Each argument is a step: "jni", "throw", "vm" (compiler and collector), or "library:A" and
 * "replaced:A:B", which work in a library of test/native, the second after moving B over it. "churn:A:B" loads and
 * closes two in turn. The thread is named after the step.
 */
public final class NativeWork {
    private NativeWork() {}

    static native void refine();

    /** Gives the library that unwinds C++ exceptions. */
    static native String throwAndCatch();

    static native long open(String path);

    static native void burnIn(long library);

    static native void close(long library);

    private static void keepTheVmBusy() {
        List<TreeMap<String, Integer>> live = new ArrayList<>();
        for (int round = 0; round < 8; round++) {
            TreeMap<String, Integer> map = new TreeMap<>();
            for (int i = 0; i < 30_000; i++) {
                map.put(String.format("%08x", i * 7919), i);
            }
            live.add(map);
            System.gc();
        }
        Work.sink = live.size();
    }

    private static void churn(String first, String second) {
        for (long end = System.nanoTime() + 700_000_000; System.nanoTime() < end; ) {
            close(open(first));
            close(open(second));
        }
    }

    private static void workInLibrary(String[] step) throws Exception {
        long library = open(step[1]);
        if (step[0].equals("replaced")) {
            Files.move(Paths.get(step[2]), Paths.get(step[1]), StandardCopyOption.REPLACE_EXISTING);
        }
        burnIn(library);
        Thread.sleep(300); // samples are named a moment after they are taken
        close(library);
    }

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("nativework");
        for (String argument : arguments) {
            Thread.currentThread().setName(argument);
            String[] step = argument.split(":");
            if (step[0].equals("jni")) {
                refine();
            } else if (step[0].equals("throw")) {
                System.out.println(throwAndCatch());
            } else if (step[0].equals("vm")) {
                keepTheVmBusy();
            } else if (step[0].equals("churn")) {
                churn(step[1], step[2]);
            } else {
                workInLibrary(step);
            }
        }
    }
}
