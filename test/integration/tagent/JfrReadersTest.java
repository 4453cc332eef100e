package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedThread;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One recording of 100 microsecond tasks with awkward names, in several chunks, through every reader. */
class JfrReadersTest {
    private static final Pattern ESCAPE = Pattern.compile("\\\\(?:\\\\|x(\\p{XDigit}{2})|u(\\p{XDigit}{4}))");

    @TempDir
    static Path folder;
    static Path streamed;
    static Map<String, Long> expected;
    static long pid;

    private static String unescape(String name) {
        return ESCAPE.matcher(name).replaceAll(escape -> Matcher.quoteReplacement(escape.group().length() == 2 ? "\\"
                : String.valueOf((char) Integer.parseInt(escape.group().substring(2), 16))));
    }

    private static Map<String, Long> renamed(Map<String, Long> counts, UnaryOperator<String> change) {
        Map<String, Long> result = new TreeMap<>();
        counts.forEach((name, count) -> result.merge(change.apply(name), count, Long::sum));
        return result;
    }

    private static Map<String, Long> countsIn(Path collapsed) throws Exception {
        return renamed(Collapsed.read(collapsed).byName(), JfrReadersTest::unescape);
    }

    private static void record(Jdk jdk, String start, String seconds, String... commands) throws Exception {
        try (Child child = new Jvm(jdk, folder).agent(start).start("AwkwardTasks", seconds)) {
            child.awaitStdout("ready").send("go").awaitStdout("done");
            for (String command : commands) {
                child.command(command);
            }
            pid = pid == 0 ? child.pid() : pid;
            child.finish().assertSuccess();
        }
    }

    @BeforeAll
    static void recordTasks() throws Exception {
        record(Jdk.newest(), "start,event=ctimer,interval=1ms,file=streamed.jfr,chunksize=4k", "3.5", "stop",
                "dump,threads,file=streamed.collapsed");
        streamed = folder.resolve("streamed.jfr");
        expected = countsIn(folder.resolve("streamed.collapsed"));
    }

    private static void assertRightNames(Collapsed samples) {
        long all = 0;
        long right = 0;
        for (char kind = 'A'; kind <= 'C'; kind++) {
            Collapsed work = samples.having("AwkwardTasks.work" + kind);
            all += work.total();
            right += work.named("(?s)job-" + kind + ".*").total();
        }
        assertTrue(all >= 200 && right >= 0.999 * all, right + " of " + all);
    }

    private static void assertAgrees(Map<String, Long> counts, Collapsed samples) {
        assertRightNames(samples);
        assertEquals(counts, samples.byName());
    }

    private static Map<String, Long> withoutHalfPairs(Map<String, Long> counts) {
        return renamed(counts, name -> new String(name.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8));
    }

    private static String jfr(Jdk jdk, String... arguments) throws Exception {
        String[] command = (jdk.tool("jfr") + " " + String.join(" ", arguments) + " " + streamed.getFileName()).split(" ");
        Result result = Child.run(folder, command).assertSuccess();
        assertEquals("", result.stderr());
        return result.stdout();
    }

    private static long number(String text, String regex) {
        Matcher matcher = Pattern.compile(regex).matcher(text);
        assertTrue(matcher.find(), regex + " in " + text);
        return Long.parseLong(matcher.group(1).replace(",", ""));
    }

    private static long total() {
        return expected.values().stream().mapToLong(Long::longValue).sum();
    }

    @Test
    void theNamesAreTheProgramsOwn() {
        Set<String> tails = expected.keySet().stream().filter(name -> name.startsWith("job-"))
                .map(name -> name.substring(5)).collect(Collectors.toSet());
        assertEquals(Set.of("", "plain", "semi;colon ] 7", "\"quote\" back\\slash <b>&", "two\nlines\r\tand\0nul", "日本語 😀 한",
                "half \ud800 a pair", "é".repeat(300)), tails);
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("tagent.JfrReaders#jdksWithJfr")
    void theJdkReadsIt(Jdk jdk) throws Exception {
        assertAgrees(expected, JfrReaders.byJdk(jdk, streamed));

        String summary = jfr(jdk, "summary");
        assertTrue(number(summary, "Chunks: (\\d+)") >= 3, summary);
        assertEquals(total(), number(summary, "jdk.ExecutionSample +(\\d+)"));

        String printed = jfr(jdk, "print", "--stack-depth", "64");
        assertEquals(total(), Pattern.compile("sampledThread = ").matcher(printed).results().count());
        assertEquals(expected.get("job-Aplain"), Pattern.compile("sampledThread = \"job-Aplain\"").matcher(printed).results().count());
        assertTrue(Pattern.compile("AwkwardTasks.workA\\(\\) line: +\\d\\d").matcher(printed).find());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("tagent.JfrReaders#jdksWithJfr")
    void theJdkViewsIt(Jdk jdk) throws Exception {
        assumeTrue(jdk.version() >= 21, "jfr view came with JDK 21");
        Map<String, Long> leaves = JfrReaders.samples(streamed).stream()
                .flatMap(sample -> sample.getStackTrace().getFrames().stream().limit(1))
                .collect(Collectors.groupingBy(
                        frame -> frame.getMethod().getType().getName() + "." + frame.getMethod().getName(), Collectors.counting()));
        Map.Entry<String, Long> hottest = leaves.entrySet().stream().max(Map.Entry.comparingByValue()).orElseThrow();
        assertEquals(hottest.getValue(),
                number(jfr(jdk, "view", "--width", "200", "hot-methods"), Pattern.quote(hottest.getKey()) + "\\(.*\\) +([\\d,]+)"));
        assertEquals(pid, number(jfr(jdk, "view", "jvm-information"), "PID: ([\\d,]+)"));
        assertTrue(jfr(jdk, "view", "system-information").contains("uname: Linux"));
    }

    @Test
    void missionControlReadsIt() throws Exception {
        assertAgrees(expected, JfrReaders.byJmc(streamed));
    }

    @Test
    void theConverterReadsIt() throws Exception {
        assertAgrees(withoutHalfPairs(expected), JfrReaders.byConverter(streamed, "--cpu"));
        assertEquals(0, JfrReaders.byConverter(streamed, "--wall").total());
    }

    @Test
    void eachThreadAndNameHasOneEntryWithTheRealIds() throws Exception {
        List<RecordedThread> threads = JfrReaders.samples(streamed).stream().map(sample -> sample.getThread("sampledThread"))
                .filter(thread -> thread.getOSName().startsWith("job-")).toList();
        assertEquals(threads.stream().map(thread -> thread.getOSThreadId() + thread.getJavaName()).distinct().count(),
                threads.stream().map(RecordedThread::getId).distinct().count());
        assertEquals(2, threads.stream().map(RecordedThread::getJavaThreadId).filter(id -> id > 0).distinct().count());
        assertEquals(Collapsed.read(folder.resolve("streamed.collapsed")).named("job-.*").lines().stream()
                .map(line -> (long) line.tid()).collect(Collectors.toSet()),
                threads.stream().map(RecordedThread::getOSThreadId).collect(Collectors.toSet()));
    }

    @Test
    void framesHaveLinesAndTypes() throws Exception {
        List<RecordedFrame> frames = JfrReaders.samples(streamed).stream()
                .flatMap(sample -> sample.getStackTrace().getFrames().stream()).toList();
        int line = Files.readAllLines(Project.ROOT.resolve("test/workloads/AwkwardTasks.java")).indexOf("                workB();") + 1;
        assertTrue(frames.stream().anyMatch(frame -> frame.getMethod().getName().equals("runTasks") && frame.getLineNumber() == line));
        Set<String> types = frames.stream().map(RecordedFrame::getType).collect(Collectors.toSet());
        assertTrue(types.contains("Interpreted") && types.stream().anyMatch(type -> type.endsWith("compiled")), types::toString);
    }

    @Test
    void eachSampleLiesInAnIntervalOfItsName() throws Exception {
        Map<Long, List<RecordedEvent>> intervals = JfrReaders.events(streamed, "tagent.ThreadName").stream()
                .collect(Collectors.groupingBy(interval -> interval.getThread().getId()));
        long all = 0;
        long inside = 0;
        for (RecordedEvent sample : JfrReaders.samples(streamed)) {
            RecordedThread thread = sample.getThread("sampledThread");
            if (thread.getOSName().startsWith("job-")) {
                all++;
                inside += intervals.getOrDefault(thread.getId(), List.of()).stream().anyMatch(interval ->
                        !sample.getStartTime().isBefore(interval.getStartTime())
                                && !sample.getStartTime().isAfter(interval.getEndTime())
                                && interval.getString("name").equals(thread.getJavaName())
                                && interval.getString("origin").equals("java") && interval.getBoolean("startExact")) ? 1 : 0;
            }
        }
        assertTrue(all >= 200 && inside >= 0.99 * all, inside + " of " + all);
    }

    @Test
    void theLastCountersAccountForEverySample() throws Exception {
        List<RecordedEvent> counters = JfrReaders.events(streamed, "tagent.Counters");
        RecordedEvent last = counters.get(counters.size() - 1);
        assertEquals(0, last.getLong("dropped_ring_full"));
        assertEquals(total(), last.getLong("samples") + last.getLong("overruns"));
    }

    @Test
    void missionControlMergesNamesUnlessAsked() throws Exception {
        assertEquals(2, JfrReaders.jmcSamples(streamed).stream().map(JfrReaders.JmcSample::thread)
                .filter(thread -> thread.getThreadName().startsWith("job-")).distinct().count());
    }

    /** Here the collapsed file does not pass through JFR, so it is an independent count. */
    @EachJdk
    void aRecordingThatDidNotStreamIsWrittenWhole(Jdk jdk) throws Exception {
        record(jdk, "start,interval=1ms,event=ctimer", "0.8", "stop,jmc,file=whole.jfr", "dump,threads,file=whole.collapsed");
        Path whole = folder.resolve("whole.jfr");
        Map<String, Long> counts = countsIn(folder.resolve("whole.collapsed"));
        assertAgrees(counts, JfrReaders.byJmc(whole));
        assertAgrees(withoutHalfPairs(counts), JfrReaders.byConverter(whole));

        Map<Object, Set<String>> namesOfThread = JfrReaders.jmcSamples(whole).stream().collect(Collectors.groupingBy(
                JfrReaders.JmcSample::thread, Collectors.mapping(sample -> sample.thread().getThreadName(), Collectors.toSet())));
        assertFalse(namesOfThread.values().stream().anyMatch(names -> names.size() > 1), namesOfThread::toString);
    }
}
