package tagent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;

/** `make bench`. Arguments: BENCH and ROUNDS, each possibly empty. It fails if a benchmark breaks, not on a missed target. */
public final class BenchRunner {
    private BenchRunner() {}

    private static List<String> names() throws IOException {
        try (Stream<Path> files = Files.list(Project.BUILD.resolve("test/classes/tagent"))) {
            return files.map(file -> file.getFileName().toString()).filter(name -> name.endsWith("Bench.class"))
                    .map(name -> name.replace(".class", "")).sorted().toList();
        }
    }

    private static void refuse(String message) {
        System.err.println(message);
        System.exit(2);
    }

    private static List<String> choose(String regex) throws IOException {
        List<String> chosen = List.of();
        try {
            chosen = names().stream().filter(Pattern.compile(regex, Pattern.CASE_INSENSITIVE).asPredicate()).toList();
        } catch (PatternSyntaxException e) {
            refuse("BENCH=" + regex + " is no regular expression: " + e.getDescription());
        }
        if (chosen.isEmpty()) {
            refuse("BENCH=" + regex + " matches none of " + String.join(", ", names()));
        }
        return chosen;
    }

    private static void delete(Path folder) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }

    private static Report run(Benchmark benchmark, Jdk jdk, int rounds) throws Exception {
        Path folder = Files.createTempDirectory("tagent-bench-");
        try {
            benchmark.prepare(jdk, Files.createDirectory(folder.resolve("prepared")));
            List<Profiler> order = new ArrayList<>(benchmark.profilers());
            List<Trial> trials = new ArrayList<>();
            for (int round = 0; round < rounds; round++) {
                for (Profiler profiler : order) {
                    Trial trial = new Trial(profiler, jdk, Files.createDirectory(folder.resolve("trial")));
                    benchmark.run(trial);
                    trials.add(trial);
                    delete(trial.folder);
                }
                // Nobody always goes first.
                Collections.rotate(order, 1);
            }
            Report report = new Report(trials);
            benchmark.report(report);
            return report;
        } finally {
            delete(folder);
        }
    }

    private static void printMachine(Jdk jdk) throws IOException {
        String processor = Files.readAllLines(Path.of("/proc/cpuinfo")).stream().filter(line -> line.startsWith("model name"))
                .map(line -> line.replaceFirst(".*?: ", "")).findFirst().orElse("unknown processor");
        System.out.printf("%s (%s), Linux %s, %d cores of %s, load %s%n", jdk, jdk.home(), System.getProperty("os.version"),
                Runtime.getRuntime().availableProcessors(), processor, Files.readString(Path.of("/proc/loadavg")).split(" ")[0]);
    }

    public static void main(String[] arguments) throws Exception {
        List<String> chosen = choose(arguments[0].strip());
        String givenRounds = arguments[1].strip();
        if (!givenRounds.matches("|[1-9]\\d{0,2}")) {
            refuse("ROUNDS=" + givenRounds + " is not a number from 1 to 999");
        }
        Jdk jdk = Jdk.newest();
        printMachine(jdk);
        long start = System.nanoTime();
        int met = 0;
        List<String> missed = new ArrayList<>();
        List<String> skipped = new ArrayList<>();
        List<String> broken = new ArrayList<>();
        for (String name : chosen) {
            Benchmark benchmark = (Benchmark) Class.forName("tagent." + name).getDeclaredConstructor().newInstance();
            int rounds = givenRounds.isEmpty() ? benchmark.rounds() : Integer.parseInt(givenRounds);
            System.out.printf("%n%s, %d rounds: %s%n", name, rounds, benchmark.title());
            String obstacle = benchmark.obstacle(jdk);
            if (obstacle != null) {
                System.out.println("  skipped: " + obstacle);
                skipped.add(name);
                continue;
            }
            System.out.println(Report.heading());
            try {
                Report report = run(benchmark, jdk, rounds);
                met += report.met();
                report.missed().forEach(target -> missed.add(name + ": " + target));
            } catch (Exception | AssertionError e) {
                e.printStackTrace(System.out);
                broken.add(name);
            }
        }
        System.out.printf("%nTargets: %d met, %d missed, in %.0f s%n", met, missed.size(), (System.nanoTime() - start) / 1e9);
        missed.forEach(target -> System.out.println("  missed   " + target));
        skipped.forEach(name -> System.out.println("  skipped  " + name));
        broken.forEach(name -> System.out.println("  broken   " + name));
        System.exit(broken.isEmpty() ? 0 : 1);
    }
}
