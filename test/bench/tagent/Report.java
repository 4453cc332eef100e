package tagent;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** A benchmark's figures, and the rows and verdicts that it prints from them. */
final class Report {
    private static final String COLUMNS = "  %-50s %17s %17s %17s %7s";

    private final List<Trial> trials;
    private int met;
    private final List<String> missed = new ArrayList<>();

    Report(List<Trial> trials) {
        this.trials = trials;
    }

    static String heading() {
        return COLUMNS.formatted("median +- half the interquartile range", Profiler.PEER.label, Profiler.TAGENT.label,
                Profiler.NONE.label, "ratio");
    }

    int met() {
        return met;
    }

    List<String> missed() {
        return missed;
    }

    /** What one profiler's trials recorded under a name. */
    Series of(Profiler profiler, String name) {
        List<Double> values = trials.stream().filter(trial -> trial.profiler == profiler)
                .map(trial -> trial.figures.get(name)).toList();
        if (values.isEmpty() || values.contains(null)) {
            throw new IllegalArgumentException(profiler.label + " did not record " + name + " in every round");
        }
        return new Series(values);
    }

    /** The same, less what the JVM without an agent recorded. */
    Series added(Profiler profiler, String name) {
        return of(profiler, name).minus(of(Profiler.NONE, name));
    }

    /** Prints a recorded figure, for all who recorded it. */
    Row row(String label, String name) {
        return print(label, profiler -> of(profiler, name),
                trials.stream().filter(trial -> trial.figures.containsKey(name)).toList());
    }

    /** Prints a computed figure, for each agent that took part. */
    Row row(String label, Function<Profiler, Series> figure) {
        return print(label, figure, trials.stream().filter(trial -> trial.profiler != Profiler.NONE).toList());
    }

    private Row print(String label, Function<Profiler, Series> figure, List<Trial> shown) {
        Map<Profiler, Series> cells = new EnumMap<>(Profiler.class);
        shown.forEach(trial -> cells.computeIfAbsent(trial.profiler, figure));
        Row row = new Row(label, cells);
        System.out.println(COLUMNS.formatted(label, row.cell(Profiler.PEER), row.cell(Profiler.TAGENT),
                row.cell(Profiler.NONE), row.hasRatio() ? number(row.ratio()) : "").stripTrailing());
        return row;
    }

    private static String number(double value, double beside) {
        double size = Math.abs(beside);
        return String.format(Locale.ROOT, "%." + (size >= 100 ? 0 : size >= 10 ? 1 : size >= 0.1 ? 2 : 3) + "f", value);
    }

    private static String number(double value) {
        return number(value, value);
    }

    /** A printed row. Its targets are about tagent's median. */
    final class Row {
        private final String label;
        private final Map<Profiler, Series> cells;

        private Row(String label, Map<Profiler, Series> cells) {
            this.label = label;
            this.cells = cells;
        }

        private String cell(Profiler profiler) {
            Series series = cells.get(profiler);
            return series == null ? "" : number(series.median()) + " +- " + number(series.spread(), series.median());
        }

        double median(Profiler profiler) {
            return cells.get(profiler).median();
        }

        private boolean hasRatio() {
            return cells.containsKey(Profiler.PEER) && cells.containsKey(Profiler.TAGENT) && median(Profiler.PEER) > 0;
        }

        private double ratio() {
            return median(Profiler.TAGENT) / median(Profiler.PEER);
        }

        Row atMost(double limit) {
            return target("at most " + limit, median(Profiler.TAGENT) <= limit);
        }

        Row under(double limit) {
            return target("under " + limit, median(Profiler.TAGENT) < limit);
        }

        Row atLeast(double limit) {
            return target("at least " + limit, median(Profiler.TAGENT) >= limit);
        }

        Row atMostTimesPeer(double factor) {
            return target("a ratio of at most " + factor, hasRatio() && ratio() <= factor);
        }

        Row atLeastTimesPeer(double factor) {
            return target("a ratio of at least " + factor, hasRatio() && ratio() >= factor);
        }

        Row target(String words, boolean isMet) {
            System.out.println("      " + (isMet ? "met" : "MISSED") + ": " + words);
            if (isMet) {
                met++;
            } else {
                missed.add(label + ": " + words);
            }
            return this;
        }
    }
}
