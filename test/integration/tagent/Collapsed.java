package tagent;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A collapsed profile, read strictly: invalid UTF-8 or a broken line fails the test. */
public record Collapsed(List<Line> lines) {
    private static final Pattern THREAD = Pattern.compile("\\[(?:(.*) )?tid=(\\d+)]|\\[(.*)]", Pattern.DOTALL);

    /** The name is as written, with its escapes; null without a thread frame. Frames come root first. */
    public record Line(String name, int tid, List<String> frames, long count) {
        public boolean has(String partOfFrame) {
            return frames.stream().anyMatch(frame -> frame.contains(partOfFrame));
        }
    }

    public static Collapsed read(Path file) throws IOException {
        List<Line> lines = new ArrayList<>();
        for (String line : Files.readAllLines(file)) {
            int space = line.lastIndexOf(' ');
            List<String> frames = List.of(line.substring(0, space).split(";"));
            long count = Long.parseLong(line.substring(space + 1));
            Matcher thread = THREAD.matcher(frames.get(0));
            if (!thread.matches()) {
                lines.add(new Line(null, 0, frames, count));
            } else if (thread.group(2) == null) {
                lines.add(new Line(thread.group(3), 0, frames.subList(1, frames.size()), count));
            } else {
                String name = thread.group(1) == null ? "" : thread.group(1);
                lines.add(new Line(name, Integer.parseInt(thread.group(2)), frames.subList(1, frames.size()), count));
            }
        }
        return new Collapsed(lines);
    }

    public Collapsed where(Predicate<Line> test) {
        return new Collapsed(lines.stream().filter(test).toList());
    }

    public Collapsed having(String partOfFrame) {
        return where(line -> line.has(partOfFrame));
    }

    public Collapsed named(String regex) {
        return where(line -> line.name() != null && line.name().matches(regex));
    }

    public long total() {
        return lines.stream().mapToLong(Line::count).sum();
    }

    public Map<String, Long> byName() {
        Map<String, Long> counts = new TreeMap<>();
        lines.forEach(line -> counts.merge(String.valueOf(line.name()), line.count(), Long::sum));
        return counts;
    }
}
