import java.util.Arrays;

/** Burns CPU under names of several lengths, then under main, and leaves a thread running past main's end. */
public final class Names {
    private Names() {}

    private static String repeat(String text, int count) {
        String[] copies = new String[count];
        Arrays.fill(copies, text);
        return String.join("", copies);
    }

    static void inMain() {
        Work.burn(100);
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (String name : new String[] {repeat("a", 1024), repeat("\uD83D\uDE00", 1024), repeat("b", 5000)}) {
            Work.start("first", () -> {
                Thread.currentThread().setName(name);
                Work.burn(100);
            }).join();
        }
        inMain();
        System.gc();
        Work.start("survivor", () -> Work.burn(100));
    }
}
