package tagent;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FilterTest {
    @TempDir Path folder;

    private Result record(String options, String route) throws Exception {
        return new Jvm(Jdk.newest(), folder)
                .agent("start,interval=1ms,threads,file=out.collapsed," + options).run("Tasks", route, "5000", "200").assertSuccess();
    }

    private Collapsed profile() throws Exception {
        return Collapsed.read(folder.resolve("out.collapsed"));
    }

    @ParameterizedTest
    @CsvSource({"cpu, self", "cpu, unsafe", "wall, self"})
    void workersEnterAndLeaveAndTheRestIsOneLine(String event, String route) throws Exception {
        record("filter=JOB-*,filter=!job-c*,filter=!job-d*,event=" + event, route);
        Collapsed selected = profile().named("job-[AB] .*");
        Collapsed rest = profile().where(line -> !line.name().matches("job-[AB] .*"));
        assertEquals(List.of(new Collapsed.Line("other threads", 0, List.of("[filtered]"), rest.total())), rest.lines());
        assertTrue(selected.having("Tasks.work").total() > 0.9 * selected.total(), selected.toString());
        assertTrue(rest.total() > 0.6 * selected.total(), "the other half of the work is still counted");
    }

    @Test
    void theRestCanBeCountedByName() throws Exception {
        record("event=cpu,filter=job-A*,filtered_names", "self");
        Collapsed others = profile().named("job-[BCD] .*");
        assertTrue(others.byName().size() > 20);
        assertEquals(Set.of(List.of("[filtered]")), Set.copyOf(others.lines().stream().map(Collapsed.Line::frames).toList()));
    }

    @Test
    void tidsSelectToo() throws Exception {
        record("event=cpu,filter=1-4194304", "self");
        assertEquals(0, profile().having("[filtered]").total());
        assertTrue(profile().having("Tasks.workA").total() > 0);
    }

    @Test
    void aFilterThatMatchesNothingSaysSo() throws Exception {
        String messages = record("event=cpu,filter=job", "self").stderr();
        assertTrue(messages.matches("(?s).*warning: filter matched no thread.*Names seen: '.*"), messages);
    }
}
