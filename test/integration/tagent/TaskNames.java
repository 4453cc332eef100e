package tagent;

/** How many samples of the workload Tasks have the name that their stack calls for. */
public record TaskNames(long right, long all) {
    public static TaskNames of(Collapsed profile) {
        long right = 0;
        long all = 0;
        for (char kind = 'A'; kind <= 'D'; kind++) {
            Collapsed inTask = profile.having("Tasks.work" + kind);
            right += inTask.named("job-" + kind + " of a long name \\d+").total();
            all += inTask.total();
        }
        return new TaskNames(right, all);
    }

    public double percentRight() {
        return 100.0 * right / all;
    }

    @Override
    public String toString() {
        return "%d of %d samples right (%.2f%%)".formatted(right, all, percentRight());
    }
}
