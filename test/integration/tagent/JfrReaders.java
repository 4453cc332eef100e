package tagent;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.IMCThread;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.IMemberAccessor;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.util.FormatToolkit;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** The samples of a JFR file, as other people's parsers see them. Names come without escapes. */
public final class JfrReaders {
    private static final Pattern CONVERTED = Pattern.compile("\\G\\[(.*?) ?tid=(\\d+)];?([^\n]*) (\\d+)\n", Pattern.DOTALL);

    // It warns of each field of a thread that it has no use for, as it does with the JDK's own files.
    private static final Logger JMC_LOG = Logger.getLogger("org.openjdk.jmc.flightrecorder.internal.parser.v1");

    static {
        JMC_LOG.setLevel(Level.SEVERE);
    }

    private JfrReaders() {}

    public record JmcSample(IMCThread thread, List<String> frames, long count) {}

    public static List<Jdk> jdksWithJfr() {
        return Jdk.all().stream().filter(jdk -> Files.exists(Path.of(jdk.tool("jfr")))).toList();
    }

    /** With the harness's own jdk.jfr.consumer. */
    public static List<RecordedEvent> events(Path file, String... types) throws IOException {
        return RecordingFile.readAllEvents(file).stream()
                .filter(event -> List.of(types).contains(event.getEventType().getName()))
                .toList();
    }

    public static List<RecordedEvent> samples(Path file) throws IOException {
        return events(file, "jdk.ExecutionSample", "profiler.WallClockSample");
    }

    public static List<Collapsed> byJdk(Jdk jdk, List<Path> files) throws Exception {
        String[] arguments = Stream.concat(Stream.of("ReadJfr"), files.stream().map(Path::toString)).toArray(String[]::new);
        // The parser asserts that each key that is used has a value.
        new Jvm(jdk, files.get(0).getParent()).flags("-esa", "-XX:TieredStopAtLevel=1").run(arguments).assertSuccess();
        List<Collapsed> all = new ArrayList<>();
        for (Path file : files) {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(Files.readAllBytes(Path.of(file + ".samples"))));
            List<Collapsed.Line> lines = new ArrayList<>();
            while (in.available() > 0) {
                lines.add(new Collapsed.Line(in.readUTF(), in.readInt(), List.of(in.readUTF().split(";")), in.readInt()));
            }
            all.add(new Collapsed(lines));
        }
        return all;
    }

    public static Collapsed byJdk(Jdk jdk, Path file) throws Exception {
        return byJdk(jdk, List.of(file)).get(0);
    }

    public static List<JmcSample> jmcSamples(Path file) throws Exception {
        List<JmcSample> samples = new ArrayList<>();
        for (IItemIterable items : JfrLoaderToolkit.loadEvents(file.toFile())
                .apply(ItemFilters.type("jdk.ExecutionSample", "profiler.WallClockSample"))) {
            IMemberAccessor<?, IItem> thread = accessor(items, "sampledThread", JfrAttributes.EVENT_THREAD.getIdentifier());
            IMemberAccessor<IMCStackTrace, IItem> stack = JfrAttributes.EVENT_STACKTRACE.getAccessor(items.getType());
            IMemberAccessor<?, IItem> count = accessor(items, "samples");
            for (IItem item : items) {
                List<String> frames = new ArrayList<>();
                stack.getMember(item).getFrames().forEach(frame -> frames.add(0,
                        FormatToolkit.getHumanReadable(frame.getMethod(), false, false, true, true, true, true)));
                samples.add(new JmcSample((IMCThread) thread.getMember(item), frames,
                        count == null ? 1 : ((IQuantity) count.getMember(item)).longValue()));
            }
        }
        return samples;
    }

    private static IMemberAccessor<?, IItem> accessor(IItemIterable items, String... names) {
        for (var key : items.getType().getAccessorKeys().keySet()) {
            if (List.of(names).contains(key.getIdentifier())) {
                return items.getType().getAccessor(key);
            }
        }
        return null;
    }

    public static Collapsed byJmc(Path file) throws Exception {
        return new Collapsed(jmcSamples(file).stream()
                .map(sample -> new Collapsed.Line(sample.thread().getThreadName(), 0, sample.frames(), sample.count()))
                .toList());
    }

    /** async-profiler's converter with --threads. It escapes nothing, and prints half a surrogate pair as '?'. */
    public static Collapsed byConverter(Path file, String... flags) throws Exception {
        Path output = Path.of(file + ".converted");
        List<String> arguments = new ArrayList<>(List.of(flags));
        arguments.addAll(List.of("--threads", "-o", "collapsed"));
        one.convert.JfrToFlame.convert(file.toString(), output.toString(),
                new one.convert.Arguments(arguments.toArray(String[]::new)));
        String text = new String(Files.readAllBytes(output), StandardCharsets.UTF_8);
        List<Collapsed.Line> lines = new ArrayList<>();
        int end = 0;
        for (Matcher line = CONVERTED.matcher(text); line.find(); end = line.end()) {
            lines.add(new Collapsed.Line(line.group(1), Integer.parseInt(line.group(2)), List.of(line.group(3).split(";")),
                    Long.parseLong(line.group(4))));
        }
        if (end < text.length()) {
            throw new AssertionError("the converter wrote " + text.substring(end));
        }
        return new Collapsed(lines);
    }
}
