/** A short program. It works for long enough to be sampled, so that a profiler's lazy set-up is part of its cost. */
public final class ShortRun {
    private ShortRun() {}

    public static void main(String[] arguments) {
        Work.spin(50_000_000);
        System.out.println("done");
    }
}
